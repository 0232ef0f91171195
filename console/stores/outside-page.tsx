import type { ReactNode } from "react";
import { CopiesPanel, TasksPanel } from "../outside/copies.tsx";
import { RestoresPanel } from "../outside/restores.tsx";
import { SystemsPanel } from "../outside/systems.tsx";
import { Page } from "../parts/layout.tsx";
import { useMay } from "../session/session.ts";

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
