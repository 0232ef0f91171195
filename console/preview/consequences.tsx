import { Anchor, List, Modal, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { unattributedInWords } from "../../lib/features/receipts/statements.ts";
import { callsDestinations } from "../../lib/forget/requests/counts.ts";
import { DataTable } from "../parts/data-table.tsx";
import { count } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Digest, Name } from "../parts/values.tsx";
import { copyInWords } from "../stores/outside-words.ts";
import { type Explanation, labelOf } from "./groups.ts";

type Listed = readonly { readonly id: string; readonly revision?: string | undefined }[];

/** A count that opens the list behind it. */
export function ListLink({ text, rows }: { text: string; rows: Listed }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Anchor component="button" inherit ta="left" underline="always" onClick={() => setOpen(true)}>
        {text}
      </Anchor>
      <Modal opened={isOpen} onClose={() => setOpen(false)} title={text} size="xl">
        <DataTable
          label={text}
          rows={rows}
          height={440}
          empty="The list was cut before these."
          columns={[
            { title: "Item", cell: ({ id }) => <Name>{labelOf({ kind: "revision", name: id })}</Name> },
            { title: "Revision", width: 140, cell: ({ revision }) => revision && <Digest>{revision}</Digest> },
          ]}
        />
      </Modal>
    </>
  );
}

function Points({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Panel title={title}>
      <List size="sm" spacing={6}>
        {children}
      </List>
    </Panel>
  );
}

function Stays({ counts, stays, items, evidence }: Explanation): ReactNode {
  const held = items.filter((item) => item.held);

  return (
    <Points title="What stays">
      {counts.held > 0 && (
        <List.Item>
          <ListLink
            text={count(counts.held, "item")}
            rows={held.map(({ name, revision }) => ({ id: name, revision }))}
          />{" "}
          on hold, to be erased when it ends
        </List.Item>
      )}
      {counts.sharedPayloads > 0 && (
        <List.Item>
          <ListLink text={count(counts.sharedPayloads, "payload")} rows={stays.shared} /> whose bytes a surviving item
          also has
        </List.Item>
      )}
      {counts.siblings > 0 && (
        <List.Item>
          <ListLink text={count(counts.siblings, "other revision")} rows={stays.siblings} /> of an id that loses one
        </List.Item>
      )}
      {counts.unattributed && <List.Item>{unattributedInWords(counts.unattributed)}</List.Item>}
      {counts.unexamined && (
        <List.Item>{count(counts.unexamined, "unreadable object")}, which may hold derived data</List.Item>
      )}
      {evidence && <List.Item>The evidence of signed documents, which names nobody</List.Item>}
      <List.Item>Any copy saved without declaring its source</List.Item>
    </Points>
  );
}

function Retired({ generation, backups }: Explanation): ReactNode {
  return (
    <Points title="What is retired">
      <List.Item>Generation {generation} and its references, which applications must rebind</List.Item>
      {backups.length > 0 && (
        <List.Item>{count(backups.length, "managed backup")}, deleted once a new one is verified</List.Item>
      )}
    </Points>
  );
}

const COPIES_SHOWN = 4;

function Outside({ counts, announced, outside: { destinations, copies } }: Explanation): ReactNode {
  const told = (kind: string): string => {
    if (!callsDestinations({ counts, announced }) && counts.held === 0) return "has nothing to erase for this";
    return kind === "manual" ? "must be erased by hand" : "is told to erase, and must confirm";
  };
  const shown = copies.listed.slice(0, COPIES_SHOWN);
  return (
    <Points title="Outside copies">
      {destinations.map(({ name, kind }) => (
        <List.Item key={name}>
          <Text span fw={550}>
            <Name>{name}</Name>
          </Text>{" "}
          {told(kind)}
        </List.Item>
      ))}
      {shown.map((copy) => (
        <List.Item key={copy.id}>{copyInWords(copy)}: not yet destroyed</List.Item>
      ))}
      {copies.count > shown.length && (
        <List.Item>{count(copies.count - shown.length, "more copy", "more copies")}</List.Item>
      )}
      {destinations.length + copies.count === 0 && <List.Item>None is registered</List.Item>}
    </Points>
  );
}

export function Consequences({ explanation, removes }: { explanation: Explanation; removes: boolean }): ReactNode {
  return (
    <div className="columns">
      <Stays {...explanation} />
      {(removes || explanation.announced) && <Retired {...explanation} />}
      <Outside {...explanation} />
    </div>
  );
}
