// The answer to "did you erase me?". It says "erased", with no more, only when nothing is known to remain anywhere.

import type { OutputOf } from "../../lib/app/api/registry.ts";
import { predates } from "../../lib/features/outside/copy-age.ts";
import type { Receipt } from "../../lib/features/receipts/receipt.ts";
import { unattributedInWords } from "../../lib/features/receipts/statements.ts";
import { hasEnded } from "../../lib/forget/requests/status.ts";
import { count } from "../../lib/kernel/common/count.ts";

export type History = OutputOf<"lookUpPerson">;
type Entry = History["entries"][number];
type Copies = OutputOf<"listCopies">;

/** What can outlast an erasure. It is looked up only for an identifier that is barred. */
export interface Aftermath {
  /** The first page of the store's outstanding copies, without tasks. */
  readonly copies: Copies;
  /** Of the request that last erased the person. */
  readonly receipt: Receipt | undefined;
}

export interface Standing {
  readonly color: "green" | "yellow" | "blue";
  readonly title: string;
  readonly lines: readonly string[];
  /** The page of outside copies says more. */
  readonly waitsOutside?: boolean;
}

const LIST = new Intl.ListFormat("en");
const COPIES_MAY_REMAIN = "Removed from the store, but copies may remain";
const OTHER_WAYS = "Data under another identifier, in another store, or saved with no owner is not found this way.";

const erasuresIn = ({ entries }: History): Entry[] => entries.filter(({ request }) => request.kind === "forget");
const outcomeOf = ({ people }: Entry): string | undefined => people[0]?.outcome;
const wasHeld = (entry: Entry): boolean => ["held", "partly"].includes(outcomeOf(entry) ?? "");
const isAwaiting = ({ request }: Entry): boolean => request.status === "awaiting";
const isOpen = ({ request }: Entry): boolean => !hasEnded(request);
const isMoving = (entry: Entry): boolean => isOpen(entry) && !["held", "awaiting"].includes(entry.request.status);
const only = (condition: unknown, line: string): string[] => (condition ? [line] : []);

/** An outcome is that of the last pass, so it outlasts the hold once the request has moved on. */
export const isHeld = (entry: Entry): boolean => wasHeld(entry) && ["held", "disposing"].includes(entry.request.status);

export const isBarred = ({ status }: History): boolean => status === "erased" || status === "not-found";

export const lastErasure = (history: History): Entry | undefined =>
  erasuresIn(history).find((entry) => outcomeOf(entry) === "erased");

const lastSearched = (history: History): Entry | undefined =>
  erasuresIn(history).find((entry) => entry.request.search !== undefined && outcomeOf(entry) !== undefined);

function whileKnown(erasures: readonly Entry[]): Standing {
  const open = erasures.filter(isOpen);
  const held = open.find(isHeld);
  if (held) {
    const title =
      outcomeOf(held) === "partly" ? "Partly erased: the rest is on hold" : "Not erased: their data is on hold";
    return {
      color: "yellow",
      title,
      lines: ["A legal hold, or a document that can still be signed, keeps it for now."],
    };
  }
  if (open.length > 0) {
    const line = open.every(isAwaiting)
      ? "An erasure awaits approval."
      : "An erasure is open, and has not removed them yet.";
    const title = open.some((entry) => outcomeOf(entry) === "partly") ? "Partly erased" : "Not erased yet";
    return { color: "yellow", title, lines: [line] };
  }
  const outcomes = erasures.map(outcomeOf);
  return {
    color: "blue",
    title: "The store knows this person",
    lines: [
      ...only(outcomes.includes("erased"), "They were erased before, and have been admitted again since."),
      ...only(outcomes.includes("partly"), "An erasure removed part of their data, and was stopped before the rest."),
      ...only(erasures.length === 0, "No erasure is on record for them."),
    ],
  };
}

function whileUnfinished(erasures: readonly Entry[]): Standing | undefined {
  const unfinished = erasures.filter((entry) => isMoving(entry) || (isOpen(entry) && wasHeld(entry)));
  if (unfinished.length === 0) return undefined;
  const systems = [...new Set(unfinished.flatMap(({ request }) => request.blocker?.waitsFor ?? []))];
  return {
    color: "yellow",
    title: "The erasure is not finished",
    waitsOutside: systems.length > 0,
    lines: [
      ...only(systems.length > 0, `It waits for ${LIST.format(systems)} to confirm.`),
      ...only(unfinished.some(isHeld), "A legal hold keeps part of it from going on."),
      ...only(unfinished.some(isAwaiting), "The rest of it awaits approval."),
      ...only(systems.length === 0 && unfinished.some(isMoving), "Old copies of their data may still be stored."),
    ],
  };
}

function tasksInWords(erasures: readonly Entry[]): string[] {
  const systems = new Set(erasures.flatMap(({ tasks = [] }) => tasks.flatMap(({ destination }) => destination ?? [])));
  return only(systems.size > 0, `Someone must still erase them by hand in ${LIST.format(systems)}.`);
}

function copiesInWords({ request }: Entry, { copies: { items, next } }: Aftermath): string[] {
  const generation = request.results.at(-1)?.generation ?? Infinity;
  const { length } = items.filter((copy) => predates(copy, generation));
  if (next !== undefined)
    return ["Many outside copies are not marked destroyed. Any from before the erasure may have them."];
  const copies = count(length, "outside copy", "outside copies");
  return only(length > 0, `${copies} from before the erasure may have them, until marked destroyed.`);
}

const hitsInWords = ({ hitsLeft = 0 }: History): string[] =>
  only(
    hitsLeft > 0,
    `The erasure left ${count(hitsLeft, "hit")} of its search in the store. Search again to see what is there now.`,
  );

function leftInWords({ receipt }: Aftermath): string[] {
  const { unattributed = 0, unexamined = 0 } = receipt?.stays ?? {};
  return [
    ...only(unattributed > 0, `It left ${unattributedInWords(unattributed)}.`),
    ...only(unexamined > 0, `It left ${count(unexamined, "unreadable object")}, which may hold their data.`),
  ];
}

function pendingHitsInWords(erasures: readonly Entry[]): string[] {
  const hits = Math.max(0, ...erasures.filter(isAwaiting).map(({ request }) => request.search?.hits ?? 0));
  return only(hits > 0, `Another erasure awaits approval, and its search had ${count(hits, "hit")}.`);
}

function onceErased(history: History, aftermath: Aftermath): Standing {
  const erasures = erasuresIn(history);
  const erasure = lastErasure(history);
  const tasks = tasksInWords(erasures);
  if (!erasure) {
    const line = "No request on record removed them, so what may remain elsewhere cannot be told.";
    return { color: "yellow", title: "No longer in the store", lines: [...tasks, line], waitsOutside: true };
  }
  const outside = [...tasks, ...copiesInWords(erasure, aftermath)];
  const lines = [...outside, ...hitsInWords(history), ...leftInWords(aftermath), ...pendingHitsInWords(erasures)];
  if (lines.length > 0) {
    const title = tasks.length > 0 ? "The erasure is not finished" : COPIES_MAY_REMAIN;
    return { color: "yellow", title, lines, waitsOutside: outside.length > 0 };
  }
  const { receipt } = aftermath;
  const searched = lastSearched(history);
  // A search from before they were admitted again says nothing of what was saved since.
  const wasSearched = searched !== undefined && erasures.indexOf(searched) <= erasures.indexOf(erasure);
  const unread = Object.values(searched?.request.search?.unread ?? {}).some((records) => records > 0);
  return {
    color: "green",
    title: "This person has been erased",
    lines: [
      "All that was declared to be about them is gone, and new data under this identifier is refused.",
      ...only(!wasSearched, "No search for undeclared copies went with the erasure."),
      ...only(unread, "Its search could not read every record."),
      ...only(receipt?.stays.sharedPayloads, "Other items have the same bytes as some of theirs, and those stay."),
      ...only(receipt?.stays.evidence, "The evidence of signed documents stays. It names nobody."),
    ],
  };
}

export function standingOf(history: History, aftermath: Aftermath | undefined): Standing {
  const erasures = erasuresIn(history);
  if (history.status === "present") return whileKnown(erasures);
  const unfinished = whileUnfinished(erasures);
  if (unfinished) return unfinished;
  const awaiting = only(erasures.some(isAwaiting), "An erasure that names this identifier awaits approval.");
  if (!aftermath) {
    const line = "It was never used, was freed, or went with a Forget of the whole store.";
    return {
      color: "blue",
      title: "The store knows nobody by this identifier",
      lines: [line, OTHER_WAYS, ...awaiting],
    };
  }
  if (history.status === "erased") return onceErased(history, aftermath);
  const tasks = tasksInWords(erasures);
  return {
    color: "yellow",
    title: "An earlier erasure found nobody by this identifier",
    lines: [
      "Nothing was erased in the store for it, and new data under it is refused.",
      OTHER_WAYS,
      ...hitsInWords(history),
      ...tasks,
      ...awaiting,
    ],
    waitsOutside: tasks.length > 0,
  };
}

/** A search that is made afterwards can show that an erasure left something. */
export function givenHits(standing: Standing, hits: number): Standing {
  if (standing.color !== "green" || hits === 0) return standing;
  return { color: "yellow", title: COPIES_MAY_REMAIN, lines: [`Your search has ${count(hits, "hit")} in the store.`] };
}
