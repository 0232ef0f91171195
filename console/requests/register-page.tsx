import { Alert, Button, Checkbox, Text } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "react-router";
import { MAX_DECISIONS } from "../../lib/app/api/definition/limits.ts";
import { END_REASONS } from "../../lib/forget/requests/end-reasons.ts";
import { useKept } from "../api/kept.ts";
import { usePages } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { count, figure, shortId } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { Name } from "../parts/values.tsx";
import { itemsIn } from "../preview/counts.ts";
import { useMay, useStore } from "../session/session.ts";
import { accessOutcome, FileAccessButton } from "./access.tsx";
import { BulkDecision, type Decided } from "./bulk-decision.tsx";
import { itemsOf } from "./bulk-effects.tsx";
import { useMayApprove, useMayCancel } from "./decision.tsx";
import { Due, type Entry, FiledDay, outcomesInWords } from "./particulars.tsx";
import { isNarrowed, NO_FILTER, queryOf, RegisterFilter } from "./register-filter.tsx";
import { isOpen, kindInWords, LIST_REFRESH, RequestLink, Status, SystemLinks } from "./status.tsx";
import { PatternOffer, TicketPatternButton } from "./ticket-patterns.tsx";

/** With fewer rows than this, the next page is fetched unasked. A page can be short, or empty, and not the last. */
const FEW_ROWS = 50;
/** For a list that took several calls, each of which is made again. */
const SLOW_REFRESH = { refetchInterval: 30_000 };

async function registerCsv(store: string): Promise<string> {
  let text = "";
  let after: string | undefined;
  do {
    const page = await call("exportRegister", { store, after });
    text += page.csv;
    after = page.next;
  } while (after !== undefined);
  return text;
}

function extentOf(entry: Entry): string {
  const { kind, status, results } = entry.request;
  if (kind === "access") return entry.answer ? figure(entry.answer.exported) : "–";
  if (results.length > 0) return figure(results.reduce((total, { counts }) => total + itemsIn(counts), 0));
  return status === "previewing" || !isOpen(entry.request) ? "–" : figure(itemsOf(entry));
}

function peopleIn(entry: Entry): ReactNode {
  const { request, people } = entry;
  if (request.kind === "access") return accessOutcome(entry);
  return outcomesInWords(people) || (people.length > 0 && `${figure(people.length)} named`);
}

/** The status, with what it waits for or why it ended. */
function Standing({ request, tasks }: Entry): ReactNode {
  const { blocker, endReason } = request;
  const systems = blocker?.waitsFor ?? tasks?.map(({ destination }) => destination);
  return (
    <>
      <Status request={request} hasTasks={tasks !== undefined} />
      {(systems || endReason) && (
        <Text size="xs" c="dimmed">
          {endReason && `${END_REASONS[endReason]}. `}
          {systems && (
            <>
              {blocker?.waitsFor ? "Waits for" : "By hand in"} <SystemLinks names={systems} />
            </>
          )}
        </Text>
      )}
    </>
  );
}

function Ticket({ ticket, ticketHandle }: Entry): ReactNode {
  if (ticket) return <Name>{ticket}</Name>;
  return (
    ticketHandle && (
      <Text span c="dimmed">
        Not kept
      </Text>
    )
  );
}

function Refusals({ decided }: { decided: Decided | undefined }): ReactNode {
  const refused = decided?.items.filter((item) => "error" in item) ?? [];
  if (refused.length === 0) return null;
  return (
    <Alert color="red" title={`No decision was recorded for ${count(refused.length, "request")}`}>
      {refused.map(({ id, error }) => (
        <Text key={id}>
          {shortId(id)}: {error.message}
        </Text>
      ))}
    </Alert>
  );
}

export function RegisterPage(): ReactNode {
  const store = useStore();
  const may = useMay();
  const mayApprove = useMayApprove();
  const mayCancel = useMayCancel();
  const [filter, setFilter] = useKept("filter", NO_FILTER);
  // A selection belongs to the list in which it was made, since nobody may decide on rows that they no longer see.
  const list = JSON.stringify([store, filter]);
  const [selection, setSelection] = useState({ list, entries: [] as Entry[] });
  if (selection.list !== list) setSelection({ list, entries: [] });
  const chosen = selection.entries;
  const setChosen = (entries: Entry[]): void => setSelection({ list, entries });
  const [decided, setDecided] = useState<Decided>();
  const [longList, setLongList] = useState<string>();
  const pages = usePages(
    "listRegister",
    { store, ...queryOf(filter) },
    longList === list ? SLOW_REFRESH : LIST_REFRESH,
  );
  const isLooking = pages.hasNextPage && (pages.data?.length ?? 0) < FEW_ROWS;
  useEffect(() => {
    if (!isLooking || pages.isFetchingNextPage || pages.error) return;
    setLongList(list);
    pages.fetchNextPage();
  });
  const isDecidable = ({ request }: Entry): boolean =>
    ["awaiting", "open"].includes(request.status) && mayCancel(request);
  const approvable = pages.data?.filter(({ request }) => request.status === "awaiting" && mayApprove(request)) ?? [];
  const empty = isNarrowed(filter) ? "No request matches." : "Nobody has requested a Forget or their data yet.";
  const choose = (entries: Entry[]): void => setChosen(entries.slice(0, MAX_DECISIONS));
  const tick = (entry: Entry): ReactNode => {
    const others = chosen.filter(({ request }) => request.id !== entry.request.id);
    return (
      <Checkbox
        aria-label={`Select ${shortId(entry.request.id)}`}
        checked={others.length < chosen.length}
        onChange={(event) => choose(event.target.checked ? [...others, entry] : others)}
      />
    );
  };
  return (
    <Page
      title="Requests"
      about="Every Forget and access request in this store, with its deadline and what came of it."
      actions={
        <>
          <DownloadButton file={`${store}-register.csv`} content={() => registerCsv(store)}>
            Export for an auditor
          </DownloadButton>
          {may("requestAccess") && <FileAccessButton />}
          {may("forget") && (
            <Button component={Link} to={`/stores/${store}/forget`}>
              Start a Forget
            </Button>
          )}
        </>
      }
    >
      <Refusals decided={decided} />
      <PatternOffer isNeeded={Boolean(pages.data?.some(({ ticketHandle }) => ticketHandle))} />
      <Panel
        flush
        title="Register"
        actions={
          <>
            {(approvable.length > 1 || chosen.length > 0) && (
              <Button variant="subtle" onClick={() => choose(chosen.length > 0 ? [] : approvable)}>
                {chosen.length > 0 ? "Clear selection" : "Select all awaiting"}
              </Button>
            )}
            <TicketPatternButton />
          </>
        }
      >
        <RegisterFilter filter={filter} onChange={setFilter} />
        <PagedTable
          label="Register"
          pages={pages}
          empty={isLooking ? "Looking through older requests…" : empty}
          columns={[
            Boolean(pages.data?.some(isDecidable)) && {
              title: "Select",
              width: 64,
              cell: (entry) => isDecidable(entry) && tick(entry),
            },
            { title: "Request", width: 104, cell: ({ request }) => <RequestLink request={request} /> },
            { title: "Kind", width: 84, cell: ({ request }) => kindInWords(request) },
            { title: "Status", width: 166, cell: (entry) => <Standing {...entry} /> },
            { title: "Ticket", width: 140, cell: (entry) => <Ticket {...entry} /> },
            { title: "People", cell: peopleIn },
            { title: "Items", width: 64, right: true, cell: extentOf },
            {
              title: "Received",
              width: 124,
              cell: ({ receivedAt, timeZone }) => <FiledDay at={receivedAt} timeZone={timeZone} />,
            },
            { title: "Due", width: 140, cell: (entry) => <Due entry={entry} /> },
          ]}
        />
      </Panel>
      {chosen.length > 0 && <BulkDecision chosen={chosen} onDone={setDecided} onChoose={setChosen} />}
    </Page>
  );
}
