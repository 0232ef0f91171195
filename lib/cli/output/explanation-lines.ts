import type { Explanation } from "../../client/methods/requests.ts";
import { unattributedInWords } from "../../features/receipts/statements.ts";
import { callsDestinations, itemsIn, type RemovedItems } from "../../forget/requests/counts.ts";
import { countOutcomes } from "../../forget/requests/outcome-words.ts";
import { count, idAtRevision } from "./format.ts";
import { notFoundLines } from "./not-found.ts";
import { outsideLines } from "./outside-lines.ts";

type ExplanationItem = Explanation["items"][number];
type Counts = Explanation["counts"];

/** How many entries of a list a person is shown unless they ask for all. */
export const SHOWN = 50;

const SHORT_DIGEST = 12;

export function countsInWords({ revisions, selections, streams, unreadable }: RemovedItems): string {
  const known = `${count(revisions, "revision")}, ${count(selections, "selection")} and ${count(streams, "stream")}`;
  return unreadable ? `${known}, with ${count(unreadable, "unreadable object")}` : known;
}

/** What an approval covers: the part that goes now, and the part that waits for a hold. */
export function effectInWords(counts: Counts): string {
  const later = counts.held > 0 ? ` now, and ${count(counts.held, "held item")} on release` : "";
  return countsInWords(counts) + later;
}

export const orphansInWords = (orphans: number): string => `${count(orphans, "payload")} that no revision names`;

export function removesNothing(counts: Counts): boolean {
  return itemsIn(counts) === 0;
}

export function label({ kind, name, revision }: Pick<ExplanationItem, "kind" | "name" | "revision">): string {
  if (revision) return idAtRevision({ id: name, revision: revision.slice(0, SHORT_DIGEST) });
  return `${kind} ${kind === "selection" ? name.slice(0, SHORT_DIGEST) : name}`;
}

function itemLine(item: ExplanationItem, items: readonly ExplanationItem[]): string {
  const parent = item.via === null ? undefined : items[item.via];
  const link = { selection: "includes", stream: "accepted" }[item.kind as string] ?? "depends on";
  const hold = item.heldBy ? ` (hold ${item.heldBy})` : "";
  return `  ${label(item)}: ${parent ? `${link} ${label(parent)}` : "a root"}${hold}`;
}

export function section(title: string, lines: readonly string[], total: number, shown: number): string[] {
  if (total === 0) return [];
  const hidden = total - Math.min(lines.length, shown);
  return ["", title, ...lines.slice(0, shown), ...(hidden > 0 ? [`  and ${hidden.toLocaleString("en")} more`] : [])];
}

function evidenceLines({ evidence, heldRedacts }: Explanation): string[] {
  const { redacts = 0, spared = 0 } = evidence ?? {};
  return [
    ...(redacts > 0 ? ["", `This redacts ${count(redacts, "signing record")}. Trails and certificates stay.`] : []),
    ...(heldRedacts ? ["", `When holds end, this redacts ${count(heldRedacts, "signing record")}.`] : []),
    ...(spared > 0 ? ["", `Stays, as evidence that no Forget takes: ${count(spared, "revision")}.`] : []),
  ];
}

/** Streams are reached last, so a list that is cut would lose just the items that matter most. */
function unlistedStreamLines(
  { removed, counts }: Explanation,
  listed: readonly ExplanationItem[],
  shown: number,
): string[] {
  if (listed.slice(0, shown).filter(({ kind }) => kind === "stream").length === counts.streams) return [];
  const lines = removed.streams.map((name) => `  stream ${name}`);
  return section("The streams that go, with all their decisions:", lines, counts.streams, shown);
}

/** What goes and why, then what stays. Once an approved effect has grown, only the addition is listed. */
export function explanationLines(explanation: Explanation, shown = SHOWN): string[] {
  const { store, generation, counts, items, stays, damaged, others, backups, announced } = explanation;
  const lines = (chosen: readonly ExplanationItem[]): string[] =>
    chosen.slice(0, shown).map((item) => itemLine(item, items));
  const labels = (references: Explanation["stays"]["shared"]): string[] =>
    references.map(({ id, revision }) => `  ${label({ kind: "revision", name: id, revision })}`);
  const going = items.filter(({ held }) => !held);
  const added = going.filter((item) => item.added);
  const isMoot = removesNothing(counts);
  const notFound = countOutcomes(explanation.people ?? [])["nothing-found"];
  const cause = explanation.evidence || notFound > 0 ? "" : ": what was named is already forgotten, or empty";
  const onlyInBackups = `${store} has lost what was named, but its managed backups have it. This removes it there, for good.`;
  const nothing =
    backups.length > 0 && !announced
      ? onlyInBackups
      : counts.orphans
        ? `This removes only ${orphansInWords(counts.orphans)} from ${store}, for good.`
        : `Nothing in ${store} would be removed${counts.held > 0 ? " for now" : cause}.`;
  return [
    isMoot
      ? nothing
      : `This removes ${countsInWords(counts)} (${count(counts.bytes, "byte")}) from ${store}, for good.`,
    ...(added.length > 0
      ? section("Added since the last approval:", lines(added), added.length, shown)
      : section("Goes:", lines(going), itemsIn(counts), shown)),
    ...unlistedStreamLines(explanation, added.length > 0 ? added : going, shown),
    ...section(
      `Goes${counts.held > 0 ? " now or on release" : ""}, and is also about ${others?.people === 1 ? "1 other person" : `${others?.people} other people`}:`,
      labels(others?.items ?? []),
      others?.revisions ?? 0,
      shown,
    ),
    ...section("Stays while it is held:", lines(items.filter(({ held }) => held)), counts.held, shown),
    ...section(
      "Stays, with the same bytes as something that goes:",
      labels(stays.shared),
      counts.sharedPayloads,
      shown,
    ),
    ...section("Stays, as another revision of an id that loses one:", labels(stays.siblings), counts.siblings, shown),
    ...section(
      "Damaged, which blocks the Forget until it is restored or included:",
      damaged.map((item) => `  ${label(item)} in ${item.key}`),
      damaged.length,
      shown,
    ),
    ...(notFound > 0 ? ["", ...notFoundLines(store, notFound)] : []),
    ...(counts.unattributed ? ["", `Stays: ${unattributedInWords(counts.unattributed)}.`] : []),
    ...(counts.unexamined
      ? ["", `Stays, and may hold derived data: ${count(counts.unexamined, "unreadable object")}.`]
      : []),
    ...(explanation.unanswered ?? []).flatMap((id, index) => [
      ...(index === 0 ? ["", "Answer these access requests first, or there will be nothing left to export:"] : []),
      `  ${id}`,
    ]),
    ...evidenceLines(explanation),
    ...outsideLines(explanation.outside, callsDestinations(explanation) || counts.held > 0, Boolean(announced)),
    ...(isMoot && !announced
      ? []
      : [
          "",
          `Generation ${generation} is retired, with its references and ${count(backups.length, "managed backup")}.`,
        ]),
  ];
}
