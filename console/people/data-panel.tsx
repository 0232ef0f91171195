import { Badge } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import type { ReactNode } from "react";
import { usePages } from "../api/queries.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { count } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { useStore } from "../session/session.ts";
import { DATA_COLUMNS } from "./data-columns.tsx";

/** `passes` counts those of their erasures. Each changes the list, with no action on this page. */
export function DataPanel({ who, passes }: { who: string; passes: number }): ReactNode {
  const pages = usePages("listAbout", { store: useStore(), who });
  const { refetch } = pages;
  useDidUpdate(() => void refetch(), [passes]);
  const listed = pages.data?.length
    ? `${pages.hasNextPage ? "The first " : ""}${count(pages.data.length, "revision")}. `
    : "";
  return (
    <Panel
      flush
      title="Their data"
      about={`${listed}What was saved about them, and all that derives from it. Deleted items that are still stored are not listed.`}
    >
      <PagedTable
        label="Their data"
        pages={pages}
        height={440}
        empty="The store lists nothing under this identifier."
        columns={[
          ...DATA_COLUMNS,
          {
            title: "About",
            width: 150,
            cell: ({ aboutOthers }) => (aboutOthers ? <Badge color="yellow">Others too</Badge> : "Only them"),
          },
        ]}
      />
    </Panel>
  );
}
