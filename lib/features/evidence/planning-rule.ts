import type { HeldBy } from "../../forget/planner/held-rows.ts";
import type { PlanningRule, RuleHolds } from "../../forget/planner/planning-rule.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Graph, Reach } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { stubRows } from "../../storage/catalog/stubs.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { holdOf } from "../../store/person-records/person-rows.ts";
import { anyFinished } from "./awaited.ts";
import {
  EVIDENCE_PREFIX,
  evidenceId,
  isDocumentId,
  OPENING,
  PERSONAL_PREFIX,
  type Piece,
  personalId,
  recordOf,
} from "./names.ts";

// The planning rule for documents and messages. It looks only at the rows that a Forget reaches, so it costs nothing in
// a store without them.

/** In place of the id of a hold. */
const UNFINISHED = "unfinished-document";
const NOT_DUE = "document-not-due";

export const isEvidence = (graph: Graph, row: number): boolean =>
  graph.names.startsWith(row, EVIDENCE_PREFIX) && graph.kind(row) === "revision";

export const isPersonal = (graph: Graph, row: number): boolean =>
  graph.names.startsWith(row, PERSONAL_PREFIX) && graph.kind(row) === "revision";

export function rowNamed(inventory: Inventory, id: string): number | undefined {
  return inventory.byName.first(inventory.handles("id", id));
}

/** A personal part is previewed, approved and removed as a whole. This gives its root, and any other row as it is. */
function partRoot(graph: Graph, row: number): number {
  if (!isPersonal(graph, row)) return row;
  return graph.name(row) === personalId(recordOf(graph.name(row)), OPENING) ? row : (graph.needs(row)[0] ?? row);
}

/** Spares evidence, unless an approver barred it as damaged. A piece of a personal part brings that part's root. */
function screenRoots(
  graph: Graph,
  rows: readonly number[],
  barred: readonly Handle[],
): { seeds: number[]; spared: number } {
  const damaged = new Set(barred);
  const seeds = rows.filter((row) => !isEvidence(graph, row) || damaged.has(graph.handle(row)));
  const partRoots = seeds.filter((row) => isPersonal(graph, row)).map((row) => partRoot(graph, row));
  return { seeds: seeds.concat(partRoots), spared: rows.length - seeds.length };
}

/** The personal rows among these, by record. */
export function personalParts(graph: Graph, rows: Iterable<number>): Map<string, number[]> {
  const personal: number[] = [];
  for (const row of rows) if (isPersonal(graph, row)) personal.push(row);
  return groupBy(personal, (row) => recordOf(graph.name(row)));
}

/** A document that has lost its opening, or whose damage was given up, can never finish, so nothing waits for it. */
function canStillBeSigned(inventory: Inventory, record: string, isDamaged: boolean): boolean {
  const has = (piece: Piece): boolean[] =>
    [evidenceId, personalId].map((idOf) => rowNamed(inventory, idOf(record, piece)) !== undefined);
  return isDocumentId(record) && !isDamaged && !has("certificate").includes(true) && !has(OPENING).includes(false);
}

/**
 * The records that have lost an evidence piece or the root of their personal part. Such a document can never finish.
 */
export function recordsWithStubs(graph: Graph): string[] {
  const isVital = (row: number): boolean =>
    isEvidence(graph, row) || (isPersonal(graph, row) && partRoot(graph, row) === row);
  return stubRows(graph)
    .filter(isVital)
    .map((row) => recordOf(graph.name(row)));
}

/**
 * Adds to the legal holds. A personal part is held whole if its document is unfinished or not yet due, or if any of it
 * is held.
 */
function holdRecords(inventory: Inventory, reach: Reach, legal: HeldBy, roots: StoredRoots): RuleHolds {
  const { barred, reasons, sparesDocuments } = roots;
  const free = personalParts(inventory, reach.keys());
  if (free.size === 0) return { heldBy: legal, unfinished: [] };
  const damaged = personalParts(inventory, inventory.rowsOf(barred));
  const open = [...free.keys()].filter((id) => canStillBeSigned(inventory, id, damaged.has(id)));
  const broken = new Set(open.length > 0 ? recordsWithStubs(inventory) : []);
  const unfinished = new Set(open.filter((id) => !broken.has(id)));
  const ownHold = (record: string): string | undefined => {
    if (unfinished.has(record)) return UNFINISHED;
    const isSpared = sparesDocuments && isDocumentId(record) && !reasons?.[record] && !damaged.has(record);
    return isSpared ? NOT_DUE : undefined;
  };
  const held = new Map<number, string>();
  const heldBy: HeldBy = (row) => legal(row) ?? holdOf(inventory, held, row);
  // Repeat until nothing changes: a held part keeps its dependencies, which may lie in a part that was already checked.
  for (let before = Infinity; free.size < before; ) {
    before = free.size;
    for (const [record, rows] of free) {
      const hold = ownHold(record) ?? rows.map(heldBy).find((id) => id !== undefined);
      if (hold === undefined) continue;
      for (const row of inventory.closure(rows)) held.set(row, hold);
      free.delete(record);
    }
  }
  return { heldBy, unfinished: [...unfinished] };
}

/**
 * The rows of another copy whose record has different evidence in the store, as happens when a trail goes on after
 * writes were lost. Taking them in would give an evidence piece a second revision.
 */
export function forkedRows(live: Graph, incoming: Graph): Map<number, string> {
  const fresh = incoming.rowsWhere(
    (row) =>
      (isEvidence(incoming, row) || isPersonal(incoming, row)) && live.byHandle.match(incoming, row) === undefined,
  );
  const recordAt = (row: number): string => recordOf(incoming.name(row));
  const revised = fresh.filter((row) => isEvidence(incoming, row) && live.byName.match(incoming, row) !== undefined);
  const forked = new Set(revised.map(recordAt));
  return new Map(fresh.filter((row) => forked.has(recordAt(row))).map((row) => [row, EVIDENCE_PREFIX + recordAt(row)]));
}

/** No Forget takes evidence, and the personal part of a document or message goes as one unit. */
export const EVIDENCE_RULE: PlanningRule = {
  screenRoots,
  unitOf: (graph, row) => (isPersonal(graph, row) ? recordOf(graph.name(row)) : undefined),
  unitRoot: partRoot,
  idsAround: (record) =>
    ([OPENING, "certificate", "redaction"] as const).flatMap((piece) => [
      evidenceId(record, piece),
      personalId(record, piece),
    ]),
  addHolds: holdRecords,
  anyFinished,
  forkedRows,
  rowOfHistory: (inventory, history) => rowNamed(inventory, evidenceId(recordOf(history), OPENING)),
};
