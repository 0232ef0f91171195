import { Badge, Stack, Switch, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useKept } from "../api/kept.ts";
import { usePages } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { DocumentLink } from "../documents/documents-page.tsx";
import { ActionButton, IN_ROW } from "../parts/action-dialog.tsx";
import { type Column, PagedTable } from "../parts/data-table.tsx";
import { Panel } from "../parts/layout.tsx";
import { Principal } from "../parts/principal.tsx";
import { Digest, When } from "../parts/values.tsx";
import { RequestLink } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import { copyInWords, type OutsideCopy } from "../stores/outside-words.ts";

/** A task is done, and any other copy is destroyed. */
const WORDS = {
  tasks: {
    title: "Tasks to erase by hand",
    about: "What a Forget removed is still in each of these systems until someone erases it there.",
    empty: "No task is open.",
    ended: "Done",
    mark: "Mark done",
    question: "Has this data been erased?",
    statement: "It has been erased",
  },
  copies: {
    title: "Exports and backups",
    about: "No Forget reaches these. Each may hold whatever was erased after it was made.",
    empty: "No copy is outstanding.",
    ended: "Destroyed",
    mark: "Mark destroyed",
    question: "Has this copy been destroyed?",
    statement: "It has been destroyed",
  },
};

type Sort = keyof typeof WORDS;

function MarkEnded({ copy, sort }: { copy: OutsideCopy; sort: Sort }): ReactNode {
  const store = useStore();
  const { mark, question, statement } = WORDS[sort];
  return (
    <ActionButton
      label={mark}
      button={IN_ROW}
      title={question}
      confirm={statement}
      run={() => call("markCopyDestroyed", { store, copy: copy.id })}
    >
      <Text>{copyInWords(copy)}. Forgetgate cannot check this, and records it as your statement.</Text>
    </ActionButton>
  );
}

function CopyStatus({ copy: { destroyed }, sort }: { copy: OutsideCopy; sort: Sort }): ReactNode {
  if (!destroyed) return <Badge color="yellow">Outstanding</Badge>;
  return (
    <Stack gap={2} align="start">
      <Badge color="green">{WORDS[sort].ended}</Badge>
      <Text size="xs">
        Said by <Principal id={destroyed.by} />, <When at={destroyed.at} />
      </Text>
    </Stack>
  );
}

function Listing({ sort, columns }: { sort: Sort; columns: readonly Column<OutsideCopy>[] }): ReactNode {
  const may = useMay();
  const { title, about, empty, ended } = WORDS[sort];
  const [showsAll, setShowsAll] = useKept(`all ${sort}`, false);
  const copies = usePages("listCopies", { store: useStore(), only: sort, show: showsAll ? "all" : "outstanding" });
  const toggle = (
    <Switch
      label={`Include ${ended.toLowerCase()} ones`}
      checked={showsAll}
      onChange={(event) => setShowsAll(event.target.checked)}
    />
  );
  return (
    <Panel flush title={title} about={about} actions={toggle}>
      <PagedTable
        label={sort === "tasks" ? "Tasks" : "Copies"}
        pages={copies}
        height={440}
        empty={empty}
        columns={[
          ...columns,
          { title: "Status", width: 160, cell: (copy) => <CopyStatus copy={copy} sort={sort} /> },
          may("markCopyDestroyed") && {
            title: "Action",
            width: 150,
            cell: (copy) => !copy.destroyed && <MarkEnded key={copy.id} copy={copy} sort={sort} />,
          },
        ]}
      />
    </Panel>
  );
}

export function TasksPanel(): ReactNode {
  const store = useStore();
  return (
    <Listing
      sort="tasks"
      columns={[
        { title: "Task", cell: copyInWords },
        {
          title: "Request",
          width: 110,
          cell: ({ request }) => request && <RequestLink request={{ store, id: request }} />,
        },
        { title: "Since", width: 200, cell: ({ at }) => <When at={at} /> },
      ]}
    />
  );
}

function Copy({ copy }: { copy: OutsideCopy }): ReactNode {
  const { mark, digest, document } = copy;
  return (
    <Stack gap={0}>
      {copyInWords(copy)}
      {document && <DocumentLink id={document} />}
      {mark && (
        <Text size="xs" c="dimmed">
          Mark <Digest whole>{mark}</Digest>
        </Text>
      )}
      {digest && (
        <Text size="xs" c="dimmed">
          SHA-256 <Digest>{digest}</Digest>
        </Text>
      )}
    </Stack>
  );
}

export function CopiesPanel(): ReactNode {
  return (
    <Listing
      sort="copies"
      columns={[
        { title: "Copy", cell: (copy) => <Copy copy={copy} /> },
        {
          title: "Made by",
          width: 130,
          cell: ({ by }) => (by.startsWith("signer:") ? "A signer, by their link" : <Principal id={by} />),
        },
        { title: "Made", width: 200, cell: ({ at }) => <When at={at} /> },
      ]}
    />
  );
}
