import { Button, Modal, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { removalInWords } from "../../lib/features/history/words.ts";
import { type ItemOf, useCall, usePages } from "../api/queries.ts";
import { usePastEmptyPages } from "../api/sparse-pages.ts";
import { DocumentLink } from "../documents/documents-page.tsx";
import { IN_ROW } from "../parts/action-dialog.tsx";
import { PagedTable } from "../parts/data-table.tsx";
import { words } from "../parts/format.ts";
import { Panel } from "../parts/layout.tsx";
import { Name, When } from "../parts/values.tsx";
import { useRequestsWithTasks } from "../requests/open-tasks.ts";
import { RequestLink, Status } from "../requests/status.tsx";
import { useStore } from "../session/session.ts";

type Sweep = ItemOf<"listSweeps">;

const outcomeInWords = ({ results }: Sweep): string =>
  results.map((result) => `${removalInWords(result)}.`).join(" Later: ") || "Nothing was removed.";

function SweptRecords({ sweep, onClose }: { sweep: Sweep; onClose: () => void }): ReactNode {
  const pages = usePastEmptyPages(usePages("sweptRecords", { store: useStore(), request: sweep.id }));
  return (
    <Modal opened onClose={onClose} title="What this sweep redacted" size="lg" padding="lg">
      <Stack>
        <Text>{outcomeInWords(sweep)}</Text>
        <PagedTable
          label="Redacted records"
          pages={pages}
          height={360}
          empty="It redacted no record that was due."
          columns={[
            {
              title: "Record",
              cell: ({ id }) => (id.startsWith("doc_") ? <DocumentLink id={id} /> : <Name>{id}</Name>),
            },
            { title: "Kind", width: 120, cell: ({ id }) => (id.startsWith("doc_") ? "Document" : "Message") },
            { title: "Because of", width: 130, cell: ({ reason }) => words(reason) },
          ]}
        />
        <Text c="dimmed">
          A message that only went with its document is counted, but not listed. The ids of erased artifacts are not
          kept.
        </Text>
      </Stack>
    </Modal>
  );
}

function NextSweep(): ReactNode {
  const { data } = useCall("listSweeps", { store: useStore(), limit: 1 });
  if (!data) return null;
  const { nextAt, lastAt } = data;
  return (
    <>
      {nextAt === undefined ? (
        "No sweep is planned for this store, since it has no period."
      ) : (
        <>
          The next sweep of this store is due on <When at={nextAt} />.
        </>
      )}{" "}
      {lastAt === undefined ? (
        "The schedule has not finished a sweep yet."
      ) : (
        <>
          The schedule last swept on <When at={lastAt} />.
        </>
      )}
    </>
  );
}

export function SweepsPanel(): ReactNode {
  const pages = usePastEmptyPages(usePages("listSweeps", { store: useStore() }));
  const withTasks = useRequestsWithTasks();
  const [shown, setShown] = useState<Sweep>();
  return (
    <Panel flush title="Sweeps" about={<NextSweep />}>
      <PagedTable
        label="Sweeps"
        pages={pages}
        height={300}
        empty="No sweep has found anything to remove."
        columns={[
          { title: "Time", width: 200, cell: ({ requestedAt }) => <When at={requestedAt} /> },
          {
            title: "Status",
            width: 150,
            cell: (request) => <Status request={request} hasTasks={withTasks.has(request.id)} />,
          },
          { title: "Outcome", cell: outcomeInWords },
          { title: "Request", width: 100, cell: (request) => <RequestLink request={request} /> },
          {
            title: "Records",
            width: 90,
            cell: (sweep) =>
              sweep.results.some(({ evidence }) => evidence?.redacts) && (
                <Button variant="default" {...IN_ROW} onClick={() => setShown(sweep)}>
                  Show
                </Button>
              ),
          },
        ]}
      />
      {shown && <SweptRecords sweep={shown} onClose={() => setShown(undefined)} />}
    </Panel>
  );
}
