import type { Receipt } from "../../features/receipts/receipt.ts";
import {
  intakeFigures,
  otherTasksStatements,
  searchStatements,
  staysStatements,
  tookEffect,
  verifiedStatements,
} from "../../features/receipts/statements.ts";
import { peopleInWords } from "../../forget/requests/outcome-words.ts";
import { countsInWords, orphansInWords } from "./explanation-lines.ts";
import { count, timestamp } from "./format.ts";
import { outstandingLines } from "./outside-lines.ts";

const provided = (condition: unknown, line: string): string[] => (condition ? [line] : []);

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];

const amount = (removed: Receipt["removed"]): string => `${countsInWords(removed)} (${count(removed.bytes, "byte")})`;

function stoppedLines({ stopped, outcome, effectiveAt }: Receipt): string[] {
  const ending = stopped?.by ? `It was ${outcome} by ${stopped.by}` : `It failed with ${stopped?.code}`;
  const why = stopped?.reason ? ` (${stopped.reason})` : "";
  return [`${ending} at ${timestamp(effectiveAt)}${why}. This pass removed nothing and added nothing.`];
}

function passLines(receipt: Receipt): string[] {
  const { kind, store, removed, intake, generationBefore, generation, stays } = receipt;
  const { seq, digest } = receipt.journal.commit ?? receipt.journal.head;
  const change = generation === generationBefore ? "stayed at" : `went from generation ${generationBefore} to`;
  const when = `${tookEffect(receipt) ? "In effect from" : "Checked at"} ${timestamp(receipt.effectiveAt)}`;
  const redacts = stays.evidence?.redacts ?? 0;
  return [
    `${when}, and signed at ${timestamp(receipt.issuedAt)}.`,
    ...provided(kind === "forget", `Removed ${amount(removed)}.`),
    ...(receipt.people ? [`People: ${peopleInWords(receipt.people)}.`] : []),
    ...provided(redacts, `Redacted ${count(redacts, "signing record")}.`),
    ...provided(removed.orphans, `Dropped ${orphansInWords(removed.orphans ?? 0)}.`),
    ...(intake ? intakeFigures(intake, kind).map(([label, figure]) => `${label}: ${figure}.`) : []),
    `Store ${store} ${change} generation ${generation}.`,
    `Rests on journal entry ${seq} (${digest}).`,
  ];
}

export function receiptLines(receipt: Receipt): string[] {
  const { request, kind, pass, outcome, requested, approved, removedEarlier, stopped, stays } = receipt;
  return [
    `Receipt for ${kind} request ${request}, pass ${pass}: ${outcome}.`,
    `Requested by ${requested.by} at ${timestamp(requested.at)}.`,
    ...(approved ? [`Approved by ${approved.by} at ${timestamp(approved.at)}.`] : []),
    ...(removedEarlier ? [`Its earlier passes removed ${amount(removedEarlier)}.`] : []),
    ...(stopped ? stoppedLines(receipt) : passLines(receipt)),
    ...section("Verified:", verifiedStatements(receipt)),
    ...section("Searched:", searchStatements(receipt)),
    ...section("Stays:", staysStatements(receipt)),
    ...(stays.outsideCopies ? outstandingLines(stays.outsideCopies) : []),
    ...section("Not done yet:", otherTasksStatements(receipt)),
    ...section("Not claimed:", stopped ? [] : receipt.notClaimed),
  ];
}
