import { Badge } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { DocumentLink } from "../documents/documents-page.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { count, words } from "../parts/format.ts";
import { Name, When } from "../parts/values.tsx";

export type Outlook = OutputOf<"upcomingRetention">;

/** The most that the API lists. */
const LISTED = 100;

const STANDINGS: Record<Outlook["items"][number]["standing"], [label: string, color: string]> = {
  free: ["To erase", "red"],
  held: ["On hold", "yellow"],
  needed: ["Still needed", "yellow"],
  approval: ["Needs approval", "blue"],
};

export function outlookInWords(outlook: Outlook): string {
  const { artifacts, documents, unsigned, messages, derivedMessages = 0, derived, skipped } = outlook;
  const parts = Object.entries({
    artifact: artifacts,
    document: documents + unsigned,
    message: messages + derivedMessages,
    "derived item": derived,
  })
    .filter(([, total]) => total > 0)
    .map(([noun, total]) => count(total, noun));
  const kept = skipped > 0 ? `, and ${count(skipped, "item")} kept back` : "";
  const unlisted = derivedMessages > 0 ? " A message that only goes with its document is counted, but not listed." : "";
  return `${parts.join(", ") || "Nothing"} to erase${kept}.${unlisted}`;
}

export function OutlookTable({
  label,
  items,
  empty,
}: Pick<Outlook, "items"> & { label: string; empty: string }): ReactNode {
  return (
    <DataTable
      label={label}
      rows={items}
      height={300}
      empty={empty}
      columns={[
        {
          title: items.length < LISTED ? "Item" : `First ${LISTED} items`,
          cell: ({ kind, id }) => (kind === "document" ? <DocumentLink id={id} /> : <Name>{id}</Name>),
        },
        { title: "What and why", width: 140, cell: ({ kind, reason }) => `${words(kind)}, by ${reason}` },
        { title: "Due", width: 120, cell: ({ dueAt }) => <When at={dueAt} /> },
        {
          title: "Outcome",
          width: 140,
          cell: ({ standing }) => <Badge color={STANDINGS[standing][1]}>{STANDINGS[standing][0]}</Badge>,
        },
      ]}
    />
  );
}
