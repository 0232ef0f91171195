import type { OutsideSystem, RegisterEntry } from "../../client/methods/register.ts";
import { ASKER_ERASED, answerInWords, answerOutcome } from "../../features/register/access-words.ts";
import { dateIn } from "../../features/register/zones.ts";
import { END_REASONS } from "../../forget/requests/end-reasons.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import { columns } from "./format.ts";

type Person = Omit<RegisterEntry["people"][number], "handle">;

const day = (time: number | undefined, zone: string | undefined): string =>
  time === undefined ? "-" : dateIn(time, zone);

export const outcomeInWords = ({ outcome }: Person): string => outcome?.replace("-", " ") ?? "not erased";

/** Someone who is named by two identifiers counts once. */
export function tally(named: readonly Person[]): string {
  const people = named.filter(({ sameAs }) => sameAs === undefined);
  return Array.from(groupBy(people, outcomeInWords), ([outcome, group]) => `${group.length} ${outcome}`).join(", ");
}

function due({ dueAt, extension, overdue, endedAt, timeZone }: RegisterEntry): string {
  const warning = endedAt === undefined ? " OVERDUE" : " late";
  return `${day(dueAt, timeZone)}${extension ? " extended" : ""}${overdue ? warning : ""}`;
}

const status = ({ request, tasks }: RegisterEntry): string => `${request.status}${tasks ? ", task outstanding" : ""}`;

export function systemLines(systems: readonly OutsideSystem[]): string[] {
  const rows = systems.map(({ name, state, failure, task }) => [
    name,
    state.replace("-", " "),
    failure?.code ?? task?.id ?? "",
  ]);
  return rows.length > 0 ? ["", ...columns([["SYSTEM", "STATE", ""], ...rows])] : [];
}

function outcomes({ request, people, answer, askerErased }: RegisterEntry): string {
  if (request.kind !== "access") return tally(people) || "-";
  if (answer) return answerOutcome(answer).replace("-", " ");
  return askerErased ? "not answered, erased since" : "not answered";
}

export function registerTable(entries: readonly RegisterEntry[]): string[] {
  if (entries.length === 0) return ["No requests."];
  const rows = entries.map((entry) => {
    const { request, receivedAt, ticket } = entry;
    return [
      request.id,
      request.kind,
      status(entry),
      day(receivedAt, entry.timeZone),
      due(entry),
      outcomes(entry),
      ticket ?? "-",
    ];
  });
  return columns([["REQUEST", "KIND", "STATUS", "RECEIVED", "DUE", "PEOPLE", "TICKET"], ...rows]);
}

export function actorsOf({ request, extension, answer }: RegisterEntry): [did: string, by: string][] {
  const { status, requestedBy, approval, endedBy } = request;
  const actors = {
    "Requested by": requestedBy,
    // An approval that the effect has outgrown approves nothing.
    "Approved by": status === "awaiting" || status === "rejected" ? undefined : approval?.by,
    "Extended by": extension?.by,
    "Answered by": answer?.by,
    "Ended by": endedBy,
  };
  return Object.entries(actors).filter((actor): actor is [string, string] => actor[1] !== undefined);
}

/** `names` are those of its actors, by principal. */
export function entryLines(entry: RegisterEntry, names?: ReadonlyMap<string, string>): string[] {
  const { request, regime, receivedAt, endedAt, ticket, reason, people, answer, askerErased, follows } = entry;
  const facts = [
    ["Request", `${request.id} (${status(entry)})`],
    ["Kind", request.kind],
    ["Regime", regime],
    ["Received", day(receivedAt, entry.timeZone)],
    ["Due", due(entry)],
    ["Ended", day(endedAt, entry.timeZone)],
    ["Time zone", entry.timeZone ?? "UTC"],
    ...actorsOf(entry).map(([did, by]) => [did, names?.has(by) ? `${names.get(by)} (${by})` : by]),
    ...(request.endReason ? [["Ended because", END_REASONS[request.endReason]]] : []),
    ...(follows ? [["Follows", `${follows}, which did not find this person`]] : []),
    ...(ticket ? [["Ticket", ticket]] : []),
    ...(reason ? [["Reason", reason]] : []),
    ...(answer ? [["Answer", answerInWords(answer)]] : []),
    ...(askerErased ? [["Person", ASKER_ERASED]] : []),
  ];
  if (request.kind === "access") return columns([...facts, ...people.map(({ handle }) => ["Handle", handle])]);
  const rows = people.map((person) => [
    person.handle,
    outcomeInWords(person),
    person.removed ?? "",
    person.held ?? "",
    person.rows?.join(",") ?? "",
  ]);
  return [
    ...columns(facts),
    ...(rows.length > 0
      ? ["", ...columns([["HANDLE", "OUTCOME", "REMOVED", "HELD", people[0]?.rows ? "ROWS" : ""], ...rows])]
      : []),
  ];
}
