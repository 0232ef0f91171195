import { Alert, Button, Checkbox, SegmentedControl, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { MAX_DECISIONS } from "../../lib/app/api/definition/limits.ts";
import { usePages } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { PagedTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { count, figure, shortId, words } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { SearchForm } from "../parts/search-form.tsx";
import { Day, Name } from "../parts/values.tsx";
import { itemsIn } from "../preview/counts.ts";
import { useMay, useStore } from "../session/session.ts";
import { accessOutcome, FileAccessButton } from "./access.tsx";
import { BulkDecision, type Decided, itemsOf } from "./bulk-decision.tsx";
import { useMayApprove } from "./decision.tsx";
import { Due, type Entry, outcomesInWords } from "./particulars.tsx";
import { isOpen, LIST_REFRESH, RequestLink, Status } from "./status.tsx";

const VIEWS = { All: {}, Open: { open: true }, Overdue: { overdue: true } };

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
  const [view, setView] = useState<keyof typeof VIEWS>("All");
  const [ticket, setTicket] = useState<string>();
  const [chosen, setChosen] = useState<Entry[]>([]);
  const [decided, setDecided] = useState<Decided>();
  const pages = usePages("listRegister", { store, ticket, ...VIEWS[view] }, LIST_REFRESH);
  const isDecidable = ({ request }: Entry): boolean => request.status === "awaiting" && mayApprove(request);
  const decidable = pages.data?.filter(isDecidable) ?? [];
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
      <Panel
        flush
        title="Register"
        actions={
          <>
            {decidable.length > 1 && (
              <Button variant="subtle" onClick={() => choose(chosen.length > 0 ? [] : decidable)}>
                {chosen.length > 0 ? "Clear selection" : "Select all awaiting"}
              </Button>
            )}
            <SegmentedControl aria-label="Show" data={["All", "Open", "Overdue"]} value={view} onChange={setView} />
            <SearchForm label="Ticket" onSearch={setTicket} />
          </>
        }
      >
        <PagedTable
          label="Register"
          pages={pages}
          empty={view === "All" && !ticket ? "Nobody has requested a Forget or their data yet." : "No request matches."}
          columns={[
            decidable.length > 0 && { title: "Select", width: 64, cell: (entry) => isDecidable(entry) && tick(entry) },
            { title: "Request", width: 104, cell: ({ request }) => <RequestLink request={request} /> },
            { title: "Kind", width: 88, cell: ({ request }) => words(request.kind) },
            { title: "Status", width: 166, cell: ({ request }) => <Status request={request} /> },
            { title: "Ticket", width: "12%", cell: ({ ticket }) => ticket && <Name>{ticket}</Name> },
            { title: "People", cell: peopleIn },
            { title: "Items", width: 80, right: true, cell: extentOf },
            { title: "Received", width: 124, cell: ({ receivedAt }) => <Day at={receivedAt} /> },
            { title: "Due", width: 216, cell: (entry) => <Due entry={entry} /> },
          ]}
        />
      </Panel>
      {chosen.length > 0 && <BulkDecision chosen={chosen} onDone={setDecided} onChoose={setChosen} />}
    </Page>
  );
}
