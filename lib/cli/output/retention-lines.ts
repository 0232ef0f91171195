import type { RetentionCheck, RetentionOutlook, RetentionSettings } from "../../client/methods/retention.ts";
import type { Difference } from "../../features/retention/differences.ts";
import { differenceInWords } from "../../features/retention/words.ts";
import { columns, count, timestamp } from "./format.ts";

const SHOWN = 20;

const STANDING_NOTES = {
  free: "",
  held: "skipped: held",
  needed: "skipped: a document that is not due derives from it",
  approval: "needs approval: it would take a stream, or too much else, along",
};

const FAILURES = {
  overdue: "something is overdue",
  sweep_stopped: "no sweep has finished for three hours",
  schedule_lost: "the sweep had lost this store, and has it again",
  unreadable: "the store could not be read",
};

export function settingsLines({
  documents,
  messages,
  prefixes,
  demo,
  closedAt,
  downloadUntil,
}: RetentionSettings): string[] {
  const rows = [
    ["Documents", documents ?? "no period"],
    ["Messages", messages ?? "no period"],
    ...prefixes.map(({ prefix, period }) => [
      `Ids under ${prefix === undefined ? "a forgotten prefix" : `"${prefix}"`}`,
      period,
    ]),
  ];
  if (demo) rows.push(["Demo", "documents and messages go after a day"]);
  if (closedAt !== undefined && downloadUntil !== undefined) {
    rows.push(["Closed", `${timestamp(closedAt)}; records can be downloaded until ${timestamp(downloadUntil)}`]);
  }
  return columns(rows);
}

export function differenceLines(changed: readonly Difference[]): string[] {
  return changed.map((difference) => `${differenceInWords(difference, timestamp)}.`);
}

export function outlookLines(outlook: RetentionOutlook): string[] {
  const { artifacts, documents, messages, unsigned, derived, derivedMessages, skipped, items } = outlook;
  const amounts = { revision: artifacts, document: documents, message: messages, "unsigned document": unsigned };
  const parts = Object.entries(amounts).flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : []));
  const rows = items
    .slice(0, SHOWN)
    .map(({ kind, id, dueAt, reason, standing }) => ["", kind, id, timestamp(dueAt), reason, STANDING_NOTES[standing]]);
  const more = artifacts + documents + messages + unsigned + skipped - rows.length;
  return [
    `Due: ${parts.join(", ") || "nothing"}${derived > 0 ? `, with ${count(derived, "derived object")}` : ""}.` +
      (derivedMessages ? ` Redacted with them: ${count(derivedMessages, "message")}.` : "") +
      (skipped > 0 ? ` Skipped: ${skipped}.` : ""),
    ...columns(rows).map((line) => line.trimEnd()),
    ...(more > 0 ? [`  and ${more.toLocaleString("en")} more`] : []),
  ];
}

export function checkLine({ at, passed, failures }: RetentionCheck): string {
  const verdict = passed ? "passed" : `FAILED: ${failures.map((failure) => FAILURES[failure]).join("; ")}`;
  return `${timestamp(at)}  retention_in_force ${verdict}`;
}
