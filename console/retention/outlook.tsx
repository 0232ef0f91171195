import { Badge } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { DocumentLink } from "../documents/documents-page.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { count, words } from "../parts/format.ts";
import { Day, Name } from "../parts/values.tsx";

export type Outlook = OutputOf<"upcomingRetention">;

/** The most that the API lists. */
const LISTED = 100;

const STANDINGS: Record<Outlook["items"][number]["standing"], [label: string, color: string]> = {
  free: ["To erase", "red"],
  held: ["On hold", "yellow"],
  needed: ["Still needed", "yellow"],
  approval: ["Needs approval", "blue"],
};

export function outlookInWords({ artifacts, documents, unsigned, messages, derived, skipped }: Outlook): string {
  const parts = Object.entries({
    artifact: artifacts,
    document: documents + unsigned,
    message: messages,
    "derived item": derived,
  })
    .filter(([, total]) => total > 0)
    .map(([noun, total]) => count(total, noun));
  return `${parts.join(", ") || "Nothing"} to erase${skipped > 0 ? `, and ${count(skipped, "item")} kept back` : ""}.`;
}

export function OutlookTable({ items, empty }: Pick<Outlook, "items"> & { empty: string }): ReactNode {
  return (
    <DataTable
      label="Due items"
      rows={items}
      height={300}
      empty={empty}
      columns={[
        {
          title: items.length < LISTED ? "Item" : `First ${LISTED} items`,
          cell: ({ kind, id }) => (kind === "document" ? <DocumentLink id={id} /> : <Name>{id}</Name>),
        },
        { title: "Due", width: 120, cell: ({ dueAt }) => <Day at={dueAt} /> },
        { title: "Because of", width: 104, cell: ({ reason }) => words(reason) },
        {
          title: "Outcome",
          width: 140,
          cell: ({ standing }) => <Badge color={STANDINGS[standing][1]}>{STANDINGS[standing][0]}</Badge>,
        },
      ]}
    />
  );
}
