import type { ReactNode } from "react";
import { collect } from "../../lib/client/calls/pages.ts";
import { allPages } from "../../lib/kernel/common/all-pages.ts";
import { useKept } from "../api/kept.ts";
import { usePages } from "../api/queries.ts";
import { usePastEmptyPages } from "../api/sparse-pages.ts";
import { call } from "../api/transport.ts";
import { Actors, Happened, Proof } from "../history/event-cells.tsx";
import { type Choices, EventFilters, filterOf, NO_CHOICES } from "../history/event-filters.tsx";
import { PagedTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { Page, Panel } from "../parts/layout.tsx";
import { When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";

async function wholeJournal(store: string): Promise<string> {
  const lines = await collect(allPages((after?: number) => call("exportJournal", { store, after })));
  return `${lines.join("\n")}\n`;
}

export function JournalPage(): ReactNode {
  const store = useStore();
  const [choices, setChoices] = useKept("choices", NO_CHOICES);
  const choose = (changes: Partial<Choices>): void => setChoices({ ...choices, ...changes });
  const pages = usePastEmptyPages(usePages("listEvents", { store, ...filterOf(choices) }));
  return (
    <Page
      title="Journal"
      about="What has changed in this store, and who changed it. A request that changed nothing is under Activity."
      actions={
        <DownloadButton file={`${store}-journal.jsonl`} content={() => wholeJournal(store)}>
          Export with its seal
        </DownloadButton>
      }
    >
      <Panel flush title="Newest first" about="Each event names its entry in the hash-chained export.">
        <EventFilters choices={choices} onChange={choose} />
        <PagedTable
          label="Journal"
          pages={pages}
          empty="No event matches."
          columns={[
            { title: "Time", width: 120, cell: ({ at }) => <When at={at} /> },
            { title: "What happened", cell: (event) => <Happened event={event} /> },
            { title: "By", width: 230, cell: (event) => <Actors event={event} onChoose={(by) => choose({ by })} /> },
            { title: "Request", width: 140, cell: (event) => <Proof event={event} /> },
            { title: "Entry", width: 70, right: true, cell: ({ seq }) => seq },
          ]}
        />
      </Panel>
    </Page>
  );
}
