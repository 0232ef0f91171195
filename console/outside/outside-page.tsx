import type { ReactNode } from "react";
import { Page } from "../parts/layout.tsx";
import { useMay } from "../session/session.ts";
import { CopiesPanel, TasksPanel } from "./copies.tsx";
import { RestoresPanel } from "./restores.tsx";
import { SystemsPanel } from "./systems.tsx";

export function OutsidePage(): ReactNode {
  const may = useMay();
  return (
    <Page title="Outside copies" about="Data that has left the store. Receipts list whatever is still outstanding.">
      <SystemsPanel />
      <TasksPanel />
      <CopiesPanel />
      {may("listRestores") && <RestoresPanel />}
    </Page>
  );
}
