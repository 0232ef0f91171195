import type { Exported, IntakeReport } from "../../client/methods/transfer.ts";
import { inWords } from "../../features/transfer/item-words.ts";
import type { NamedItem } from "../../forget/requests/named-item.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { count } from "./format.ts";

const SHOWN = 20;

const isOwnRecord = ({ name }: Partial<NamedItem>): number => Number(name?.startsWith(RESERVED_PREFIX) ?? false);

/** Each once, with Forgetgate's own records after the user's. */
function namesOf(items: readonly Partial<NamedItem>[]): string[] {
  return [...new Set(items.toSorted((a, b) => isOwnRecord(a) - isOwnRecord(b)).map(inWords))];
}

/** A heading with its names, or nothing if there are none. `isCut` says that there are more than those given. */
function section(heading: string, names: readonly string[], all: boolean, isCut = false): string[] {
  const shown = all ? names : names.slice(0, SHOWN);
  const more = shown.length < names.length ? ["  … and more: --all names them."] : isCut ? ["  … and more."] : [];
  return [heading, ...shown.map((name) => `  ${name}`), ...more];
}

function withoutPeopleLines({ store, dryRun, withoutPeople }: IntakeReport, all: boolean): string[] {
  if (!withoutPeople) return [];
  const { people, unattributed, leftOut } = withoutPeople;
  const whom = `${people.toLocaleString("en")} ${people === 1 ? "person" : "people"}`;
  const heading = `Left out as another store's aliases, signed records or labels, or derived from them: ${count(leftOut.length, "item")}.`;
  return [
    `Unattributed: ${count(unattributed, "revision")} about ${whom} whom ${store} cannot name. No erasure of a person reaches them.`,
    ...(unattributed > 0 && !dryRun ? [`  To list them: forgetgate people unattributed ${store}`] : []),
    ...(leftOut.length > 0 ? section(heading, namesOf(leftOut), all) : []),
    `${store} knows of no Forget, bar or hold of the store that wrote this copy. Repeat those that still apply.`,
  ];
}

export function intakeLines(report: IntakeReport, all = false): string[] {
  const { store, generation, dryRun, items, added, repaired, forgotten, lost, held, lingering } = report;
  const { orphans, divergedStreams, followUp } = report;
  const listing = (heading: string, amount: number, list: readonly Partial<NamedItem>[]): string[] =>
    section(heading, namesOf(list), all, items.truncated && list.length < amount);
  const counted = (label: string, amount: number, list: readonly Partial<NamedItem>[], noun = "object"): string[] =>
    amount > 0 ? listing(`${label}: ${count(amount, noun)}.`, amount, list) : [];
  const keys = (label: string, list: readonly string[]): string[] =>
    list.length > 0 ? section(`${label}: ${count(list.length, "stored object")}.`, list, true) : [];
  const remark = (amount: number, line: string): string[] => (amount > 0 ? [line] : []);
  const filed = followUp ? `To erase them: forgetgate approve ${followUp}` : "A Forget for them will await approval.";
  const first = `${dryRun ? "Would add" : "Added"} ${count(added, "object")} to ${store}, at generation ${generation}.`;
  return [
    ...listing(first, added, items.added),
    ...counted(dryRun ? "Would repair" : "Repaired", repaired, items.repaired),
    ...counted("Left out as forgotten, or derived from it", forgotten, items.leftOut),
    ...counted("Forgotten, but taken in because a hold keeps them", held, items.held),
    ...counted("Lost, since neither the store nor the copy has them intact", lost, items.lost),
    ...remark(
      lingering,
      `In the store although an earlier Forget covers them: ${count(lingering, "object")}. ${filed}`,
    ),
    ...remark(orphans, `Left out, since no revision names them: ${count(orphans, "payload")}.`),
    ...counted("Kept as they are, since the copy has another history", divergedStreams, items.diverged, "stream"),
    ...keys("Unreadable, and kept", items.kept),
    ...keys(dryRun ? "Unreadable, and to be given up" : "Unreadable, and given up", items.givenUp),
    ...keys("Unreadable, and in the way until you give them up", items.unapproved),
    ...withoutPeopleLines(report, all),
  ];
}

export function outsideCopyLines(
  { store, generation, manifest, copy, omitted }: Exported,
  directory: string,
): string[] {
  const heading = `Omitted as lost, or as needing something lost: ${count(omitted?.count ?? 0, "item")}.`;
  return [
    `Wrote generation ${generation} of ${store}, with manifest ${manifest}, to ${directory}.`,
    ...(omitted ? section(heading, omitted.items.map(inWords), true, omitted.items.length < omitted.count) : []),
    `No Forget can reach it. It is listed as outside copy ${copy}.`,
  ];
}
