import Papa from "papaparse";
import type { Request } from "../../forget/requests/request.ts";
import { sum } from "../../kernel/common/collections.ts";
import { answerOutcome } from "./access-words.ts";
import type { RegisterEntry } from "./entries.ts";
import { dateIn } from "./zones.ts";

type CsvValue = string | number | boolean | undefined;

const instant = (time: number | undefined): CsvValue => (time === undefined ? undefined : new Date(time).toISOString());
const day = (time: number | undefined, zone: string | undefined): CsvValue =>
  time === undefined ? undefined : dateIn(time, zone);

/** A spreadsheet would take a handle such as `12e45…` for a number. */
const asText = (handle: string | undefined): CsvValue => handle && `h:${handle}`;

/** An approval that the effect has outgrown approves nothing. */
const standingApproval = ({ status, approval }: Request): Request["approval"] =>
  status === "awaiting" || status === "rejected" ? undefined : approval;

/** No free text: an export is a copy that no Forget reaches. */
const COLUMNS: Record<string, (entry: RegisterEntry, person: RegisterEntry["people"][number] | undefined) => CsvValue> =
  {
    request: ({ request }) => request.id,
    store: ({ request }) => request.store,
    status: ({ request }) => request.status,
    regime: ({ regime }) => regime,
    received: ({ receivedAt, timeZone }) => day(receivedAt, timeZone),
    due: ({ dueAt, timeZone }) => day(dueAt, timeZone),
    extended_at: ({ extension }) => instant(extension?.at),
    extension_notified: ({ extension, timeZone }) =>
      day(extension?.notifiedAt ?? extension?.at, extension?.timeZone ?? timeZone),
    extended_by: ({ extension }) => extension?.by,
    overdue: ({ overdue }) => overdue,
    requested_at: ({ request }) => instant(request.requestedAt),
    requested_by: ({ request }) => request.requestedBy,
    approved_at: ({ request }) => instant(standingApproval(request)?.at),
    approved_by: ({ request }) => standingApproval(request)?.by,
    ended_at: ({ endedAt }) => instant(endedAt),
    ended_by: ({ request }) => request.endedBy,
    ticket_handle: ({ ticketHandle }) => asText(ticketHandle),
    person_handle: (_, person) => asText(person?.handle),
    outcome: ({ answer }, person) => (answer ? answerOutcome(answer) : person?.outcome),
    revisions_removed: ({ request }, person) =>
      person ? person.removed : sum(request.results, ({ counts }) => counts.revisions),
    held: ({ request }, person) => (person ? person.held : request.results.at(-1)?.counts.held),
    kind: ({ request }) => request.kind,
    answered_by: ({ answer }) => answer?.by,
    revisions_exported: ({ answer }) => answer?.exported,
    shared_included: ({ answer }) => answer?.shared,
    withheld: ({ answer }) => answer?.withheld,
    lost: ({ answer }) => answer?.lost,
    list_rows: (_, person) => person?.rows?.join(","),
    time_zone: ({ timeZone = "UTC" }) => timeZone,
    end_reason: ({ request }) => request.endReason,
    ticket: ({ request }) => request.register?.keptTicket,
    open_tasks: ({ tasks }) => tasks?.map(({ destination }) => destination).join(","),
  };

/** One row for each person, or for a request that names none. */
export function registerCsv(entries: readonly RegisterEntry[], { header }: { readonly header: boolean }): string {
  const rows = entries.flatMap((entry) =>
    (entry.people.length > 0 ? entry.people : [undefined]).map((person) =>
      Object.values(COLUMNS).map((cell) => cell(entry, person)),
    ),
  );
  const table = header ? [Object.keys(COLUMNS), ...rows] : rows;
  return table.length === 0 ? "" : `${Papa.unparse(table, { escapeFormulae: /^[=+\-@\t\r\n]/ })}\r\n`;
}
