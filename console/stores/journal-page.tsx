import { Badge, Switch } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { collect } from "../../lib/client/calls/pages.ts";
import { allPages } from "../../lib/kernel/common/all-pages.ts";
import type { EntryKind, JournalEntry } from "../../lib/storage/journal/entry.ts";
import { usePages } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { words } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { Digest, When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";

const MEANINGS: Record<EntryKind, string> = {
  create: "The store was created",
  begin: "A new copy was begun",
  fence: "Writers were asked to wait",
  abort: "The new copy was abandoned",
  retire: "The old copy was retired, for good",
  switch: "The new copy began to serve",
  backup: "A backup was closed",
  dispose: "Dead copies were deleted",
  people: "People were merged, or an identifier was taken from its person",
  holds: "The legal holds changed",
  limits: "The limits changed",
  settings: "The settings changed",
  schedule: "The backup schedule changed",
  retention: "The retention settings changed",
};

/** The last line is the seal, which is no entry. */
function entriesIn(lines: readonly string[]): JournalEntry[] {
  return lines.map((line) => JSON.parse(line)).filter((entry) => !("seal" in entry));
}

function generationStarts(entries: JournalEntry[]): JournalEntry[] {
  return entries.filter(({ generation }, index) => generation !== entries[index - 1]?.generation);
}

async function wholeJournal(store: string): Promise<string> {
  const lines = await collect(allPages((after?: number) => call("exportJournal", { store, after })));
  return `${lines.join("\n")}\n`;
}

export function JournalPage(): ReactNode {
  const store = useStore();
  const [onlyGenerations, setOnlyGenerations] = useState(false);
  const pages = usePages("exportJournal", { store });
  const entries = pages.data && entriesIn(pages.data);
  return (
    <Page
      title="Journal"
      about="The hash-chained record of every change of copy and generation. It holds no personal data."
      actions={
        <DownloadButton file={`${store}-journal.jsonl`} content={() => wholeJournal(store)}>
          Export with its seal
        </DownloadButton>
      }
    >
      <Panel
        flush
        title="Oldest first"
        actions={<Switch label="Only new generations" onChange={(event) => setOnlyGenerations(event.target.checked)} />}
      >
        <PagedTable
          label="Journal"
          pages={{ ...pages, data: entries && onlyGenerations ? generationStarts(entries) : entries }}
          empty="The journal has no entry."
          columns={[
            { title: "Entry", width: 80, right: true, cell: ({ seq }) => seq },
            { title: "Time", width: 180, cell: ({ at }) => <When at={at} /> },
            {
              title: "Kind",
              width: 110,
              cell: ({ kind }) => <Badge color={kind === "retire" ? "red" : "gray"}>{words(kind)}</Badge>,
            },
            { title: "What happened", cell: ({ kind }) => MEANINGS[kind] },
            { title: "Generation", width: 110, right: true, cell: ({ generation }) => generation },
            { title: "Follows", width: 140, cell: ({ previous }) => previous && <Digest>{previous}</Digest> },
          ]}
        />
      </Panel>
    </Page>
  );
}
