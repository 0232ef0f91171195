import type { RegisterEntry } from "../../client/methods/register.ts";
import { ASKER_ERASED, answerInWords, answerOutcome } from "../../features/register/access-words.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import { dayOf } from "../../kernel/common/time.ts";
import { columns } from "./format.ts";

type Person = Omit<RegisterEntry["people"][number], "handle">;

const day = (time: number | undefined): string => (time === undefined ? "-" : dayOf(time));

export const outcomeInWords = ({ outcome }: Person): string => outcome?.replace("-", " ") ?? "not erased";

/** Someone who is named by two identifiers counts once. */
export function tally(named: readonly Person[]): string {
  const people = named.filter(({ sameAs }) => sameAs === undefined);
  return Array.from(groupBy(people, outcomeInWords), ([outcome, group]) => `${group.length} ${outcome}`).join(", ");
}

function due({ dueAt, extension, overdue, endedAt }: RegisterEntry): string {
  const warning = endedAt === undefined ? " OVERDUE" : " late";
  return `${day(dueAt)}${extension ? " extended" : ""}${overdue ? warning : ""}`;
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
    return [request.id, request.kind, request.status, day(receivedAt), due(entry), outcomes(entry), ticket ?? "-"];
  });
  return columns([["REQUEST", "KIND", "STATUS", "RECEIVED", "DUE", "PEOPLE", "TICKET"], ...rows]);
}

export function entryLines(entry: RegisterEntry): string[] {
  const { request, regime, receivedAt, endedAt, ticket, reason, people, answer, askerErased, follows } = entry;
  const facts = [
    ["Request", `${request.id} (${request.status})`],
    ["Kind", request.kind],
    ["Regime", regime],
    ["Received", day(receivedAt)],
    ["Due", due(entry)],
    ["Ended", day(endedAt)],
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
