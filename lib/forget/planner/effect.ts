import { sum } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { type Graph, type Reach, ROOT } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { type Handle, HandleSet } from "../../storage/journal/handles.ts";
import { isBookkeeping } from "../../store/person-records/nameless.ts";
import { isPersonRow } from "../../store/person-records/person-rows.ts";
import type { Counts, Request } from "../requests/request.ts";
import type { StoredRoots } from "../requests/roots.ts";
import type { HeldBy } from "./held-rows.ts";
import { objectRoots } from "./object-roots.ts";
import { barredBy, passedOnMarks, rowsOfNamedPeople } from "./people-roots.ts";
import type { PlanningRule } from "./planning-rule.ts";
import { rowsUnderPrefixes } from "./prefix-roots.ts";

// A Forget's *effect* is found by walking the graph from its *roots* to everything that depends on them. That is its
// *reach*. What it removes is its reach, less what holds keep.

export interface Effect {
  /** The rule by which it was planned. */
  readonly rule: PlanningRule;
  /** All that the roots lead to, held or not. This is what an approver approves. */
  readonly reach: Reach;
  readonly removed: Reach;
  /** For each person whom the roots name, the rows of their records that it reaches. */
  readonly people: readonly (readonly number[])[];
  /** Barred handles that have no row. */
  readonly absent: readonly Handle[];
  /** Legal holds, and those that the rule adds. */
  readonly heldBy: HeldBy;
  /** Units that stay until they are finished. */
  readonly unfinished: readonly string[];
  /** How many rows the roots named and the rule spares. */
  readonly spared: number;
  /** Of a pass for deleted items: how many of them it leaves out, because something still needs them. */
  readonly kept?: number | undefined;
}

/** Where a pass starts. */
export interface PassStart {
  readonly rows: readonly number[];
  /** As `rowsOfNamedPeople` gives them. */
  readonly people: readonly (readonly number[])[];
}

export function startOf(graph: Inventory, roots: StoredRoots, seen?: HandleSet): PassStart {
  const people = rowsOfNamedPeople(graph, roots, seen);
  return { people, rows: rootRows(graph, roots, people.flat()) };
}

function rootRows(graph: Inventory, roots: StoredRoots, people: readonly number[]): number[] {
  const { objects, names, saved, everything } = roots;
  if (everything) return graph.rowsWhere((row) => graph.kind(row) !== "content");
  const { from = -Infinity, before = Infinity } = saved ?? {};
  const isInRange = (row: number): boolean =>
    graph.kind(row) === "revision" && graph.clockTime(row) >= from && graph.clockTime(row) < before;
  return [
    ...graph.rowsOf([...objects, ...barredBy(graph, roots)]),
    ...graph.rowsNamed(names),
    ...rowsUnderPrefixes(graph, roots.prefixes),
    ...people,
    ...objectRoots(graph, roots),
    // A time range skips people's records. Each dates from the person's first save, and would take their newer data
    // along.
    ...(saved ? graph.rowsWhere((row) => isInRange(row) && !isBookkeeping(graph, row)) : []),
  ];
}

export function planEffect(
  rule: PlanningRule,
  graph: Inventory,
  roots: StoredRoots,
  legalHolds: HeldBy,
  start = startOf(graph, roots),
): Effect {
  const { seeds, spared } = rule.screenRoots(graph, start.rows, roots.barred);
  const reach = graph.cascade(seeds);
  const { heldBy, unfinished } = rule.addHolds(graph, reach, legalHolds, roots);
  const absent = barredBy(graph, roots).filter((handle) => graph.byHandle.first(handle) === undefined);
  // Someone whom an earlier pass erased may have been readmitted, and a later pass does not reach them.
  const people = start.people.map((rows) => rows.filter((row) => reach.has(row)));
  const effect = { rule, reach, people, absent, heldBy, unfinished, spared };
  const reached = [...reach.keys()];
  if (!reached.some((row) => heldBy(row) !== undefined)) return { ...effect, removed: reach };
  // A selection or stream goes only if it is a root, or depends on a revision that is removed and not held.
  const goes = (row: number): boolean =>
    heldBy(row) === undefined && (graph.kind(row) === "revision" || reach.get(row) === ROOT);
  return { ...effect, removed: graph.cascade(reached.filter(goes)) };
}

/** One row for each revision, selection and stream. */
export function itemRows(graph: Graph, rows: Iterable<number>): number[] {
  const streams = new Set<string>();
  const isFirstOfStream = (row: number): boolean => streams.size < streams.add(graph.name(row)).size;
  return [...rows].filter((row) => graph.kind(row) !== "decision" || isFirstOfStream(row));
}

/**
 * The handle under which a row is approved. A stream or a unit has one for all its rows, so later additions are
 * covered.
 */
export function itemHandle(rule: PlanningRule, graph: Graph, row: number): Handle {
  return graph.kind(row) === "decision" ? graph.nameHandle(row) : graph.handle(rule.unitRoot(graph, row));
}

export function heldBackRows({ reach, removed }: Effect): number[] {
  return reach.size === removed.size ? [] : [...reach.keys()].filter((row) => !removed.has(row));
}

/**
 * A handle for this exact set of held rows. It is part of the effect, so an approval also fixes what was shown as held.
 */
export function heldStateHandle(rule: PlanningRule, graph: Inventory, held: readonly number[]): Handle {
  return graph.handles("held", sha256(HandleSet.of(held.map((row) => itemHandle(rule, graph, row))).bytes));
}

/** What an approval names: the items, which of them are held, and whom its identifiers no longer stand for. */
export function effectHandles(
  graph: Inventory,
  { effect, roots, seen }: { effect: Effect; roots: StoredRoots; seen: HandleSet },
): HandleSet {
  const held = heldBackRows(effect);
  const items = Array.from(effect.reach.keys(), (row) => itemHandle(effect.rule, graph, row));
  const heldState = held.length > 0 ? [heldStateHandle(effect.rule, graph, held)] : [];
  return HandleSet.of([...effect.absent, ...items, ...heldState, ...passedOnMarks(graph, roots, seen)]);
}

/** Whether the approval covers everything that the effect would remove now. `seen` is what the approver was shown. */
export function isCovered(
  graph: Inventory,
  { rule, reach, removed, people }: Effect,
  { approval, hasRested }: Pick<Request, "approval" | "hasRested">,
  seen: HandleSet,
): boolean {
  if (!approval) return false;
  const isSeen = (row: number): boolean => seen.has(itemHandle(rule, graph, row));
  // After a request has been blocked, a cascade covers only what derives from items that its approver saw. It may have
  // waited for weeks, and an id or "everything" can by then match data that the approver never knew of.
  const lineage = hasRested && approval.effect ? graph.cascade([...reach.keys()].filter(isSeen)) : reach;
  let derived = 0;
  for (const row of removed.keys()) {
    if (isSeen(row)) continue;
    if (approval.scope === "exact" || graph.kind(row) === "decision" || !lineage.has(row)) return false;
    if (graph.isStub(row) && graph.kind(row) === "lost") return false;
    // An alias or a merge can lead to a person whom the approver never saw. Only "everything" covers newcomers.
    const isMerged = graph.people.merges.groupOf(graph.handle(row)).length > 0;
    if (isMerged || (isPersonRow(graph, row) && (people.length > 0 || reach.get(row) !== ROOT))) return false;
    if (reach.get(row) !== ROOT && rule.unitRoot(graph, row) === row) derived++;
  }
  return derived <= (approval.cascadeLimit ?? Infinity);
}

/** What to tombstone: the objects, so that they cannot return, and their names, to tell "forgotten" from "unknown". */
export function tombstonesOfRows(graph: Graph, rows: Iterable<number>): [object: Handle, name: Handle][] {
  return [...rows]
    .filter((row) => graph.kind(row) !== "selection")
    .map((row) => [graph.handle(row), graph.nameHandle(row)]);
}

export interface Stays {
  /** For each removed payload that stays, a surviving revision that has it. */
  readonly shared: number[];
  readonly siblings: number[];
}

export function whatStays(graph: Graph, { removed }: Effect, survives: (row: number) => boolean): Stays {
  const revisions = [...removed.keys()].filter((row) => graph.kind(row) === "revision");
  const isSurvivor = (row: number): boolean => graph.kind(row) === "revision" && survives(row);
  const contents = new Set(revisions.map((row) => graph.content(row)));
  const names = new Set(revisions.map((row) => graph.nameHandle(row)));
  return {
    shared: [...contents].flatMap((content) => graph.byContent.all(content).find(isSurvivor) ?? []),
    siblings: graph.rowsNamed([...names]).filter(isSurvivor),
  };
}

export function countsOf(graph: Graph, { reach, removed, kept }: Effect, stays: Stays): Counts {
  const items = itemRows(graph, removed.keys());
  const count = (kind: string): number => sum(items, (row) => (graph.kind(row) === kind ? 1 : 0));
  return {
    revisions: count("revision"),
    selections: count("selection"),
    streams: count("decision"),
    bytes: sum(items, (row) => graph.number(row, FIELD.size)),
    held: itemRows(graph, reach.keys()).length - items.length,
    sharedPayloads: stays.shared.length,
    siblings: stays.siblings.length,
    ...(kept ? { kept } : {}),
    ...(count("lost") > 0 && { unreadable: count("lost") }),
  };
}
