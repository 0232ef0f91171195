import { Badge, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { inWords } from "../../lib/features/transfer/item-words.ts";
import { hasCode } from "../../lib/kernel/errors/errors.ts";
import { useCall } from "../api/queries.ts";
import { DataTable } from "../parts/data-table.tsx";
import { words } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { Digest, Name } from "../parts/values.tsx";
import { type Request, RequestLink } from "./status.tsx";

type Items = OutputOf<"intakeItems">;
type Item = Partial<Items["added"][number]>;

interface Row extends Item {
  readonly fate: string;
  readonly color: string;
}

/** What needs attention comes first. The records of one stream share a row. */
function rowsOf({ lost, givenUp, kept, leftOut, diverged, held, repaired, added }: Items): Row[] {
  const as = (fate: string, color: string, list: readonly Item[]): Row[] =>
    [...new Map(list.map((item) => [inWords(item), item])).values()].map((item) => ({ ...item, fate, color }));
  const stored = (keys: readonly string[]): Item[] => keys.map((name) => ({ kind: "lost", name }));
  return [
    ...as("Lost", "red", lost),
    ...as("Given up", "red", stored(givenUp)),
    ...as("Unreadable", "yellow", stored(kept)),
    ...as("Left out", "gray", leftOut),
    ...as("Diverged", "yellow", diverged),
    ...as("On hold", "yellow", held),
    ...as("Repaired", "green", repaired),
    ...as("Added", "green", added),
  ];
}

function ItemName({ item: { kind, name, key = "" } }: { item: Item }): ReactNode {
  if (name === undefined) {
    return (
      <>
        Key <Digest>{key}</Digest>
      </>
    );
  }
  return (
    <span title={name}>
      {kind !== undefined && kind !== "revision" && kind !== "lost" && `${words(kind)} `}
      <Name>{name}</Name>
    </span>
  );
}

export function IntakeTable({ items, height }: { items: Items; height: number }): ReactNode {
  return (
    <Stack gap={0}>
      <DataTable
        label="Items"
        rows={rowsOf(items)}
        height={height}
        empty="The store has all that the copy holds, and has lost nothing."
        columns={[
          { title: "Item", cell: (item) => <ItemName item={item} /> },
          { title: "Revision", width: 130, cell: ({ revision }) => revision && <Digest>{revision}</Digest> },
          { title: "Outcome", width: 130, cell: ({ fate, color }) => <Badge color={color}>{fate}</Badge> },
        ]}
      />
      {items.truncated && (
        <Text c="dimmed" p="sm">
          Only the first items of each outcome are listed.
        </Text>
      )}
    </Stack>
  );
}

/** What a finished import or restore did, by name. */
export function IntakePanel({ request: { store, id, results } }: { request: Request }): ReactNode {
  const items = useCall("intakeItems", { store, request: id });
  const followUp = results.at(-1)?.followUp?.request;
  const lingering = followUp && (
    <>
      An earlier Forget covers some of what the store now holds. Request{" "}
      <RequestLink request={{ store, id: followUp }} /> was filed to erase it.
    </>
  );
  // A request of version 0.1 has no list, and the role write lists only one's own.
  if (hasCode(items.error, "wrong_kind", "not_requester")) return null;
  return (
    <Panel flush title="Items" about={lingering}>
      <Loaded query={items}>{(listed) => <IntakeTable items={listed} height={420} />}</Loaded>
    </Panel>
  );
}
