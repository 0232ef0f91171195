import pMap from "p-map";
import { at, partitionPoint } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { CatalogLeaf } from "../../storage/base/catalog-leaf.ts";
import type { IndexPart, Run } from "../../storage/base/descriptor.ts";
import { INDEX_KIND, type IndexedRows, listEntries } from "../../storage/base/index-keys.ts";
import { encodeIndexPart } from "../../storage/base/index-part.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { Inventory } from "../../storage/catalog/inventory.ts";
import { HANDLE_BYTES, type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { isAttributionRow } from "../../store/person-records/attribution-record.ts";
import { scanRun } from "./scan-run.ts";
import type { ScrubStep } from "./step.ts";

const PARTS_PER_STEP = 8;
const LAST_KEY = 2 ** 32 - 1;

const kindOf = (key: number): number => key >>> 29;

/** A part's entries in order of key and then value, and which of them the catalog has accounted for. */
class LoadedPart {
  readonly part: IndexPart;
  /** Whether it is in order, and has the head and filter that its entries call for. */
  readonly isWellFormed: boolean;
  readonly #entries: Uint32Array;
  readonly #isExpected: Uint8Array;

  constructor(part: IndexPart, bytes: Buffer) {
    const { offset, sha256: headDigest } = part.head;
    const entries = new Uint32Array(new Uint8Array(bytes.subarray(0, offset)).buffer);
    const { first, last, head } = encodeIndexPart(entries, bytes.readUInt32LE(offset)).summary;
    this.part = part;
    this.isWellFormed =
      first === part.first &&
      last === part.last &&
      head.sha256 === headDigest &&
      entries.every((word, index) => index < 2 || index % 2 === 0 || at(entries, index - 2) <= word);
    new BigUint64Array(entries.buffer).sort();
    this.#entries = entries;
    this.#isExpected = new Uint8Array(entries.length / 2);
  }

  /** False if it lacks the entry. */
  expect(key: number, value: number): boolean {
    if (key < this.part.first || key > this.part.last) return false;
    const entries = this.#entries;
    const compare = (index: number): number => at(entries, 2 * index + 1) - key || at(entries, 2 * index) - value;
    const { length } = this.#isExpected;
    const first = partitionPoint(length, (index) => compare(index) < 0);
    let end = first;
    while (end < length && compare(end) === 0) this.#isExpected[end++] = 1;
    return end > first;
  }

  hasUnexpected(isWrong: (key: number, value: number) => boolean): boolean {
    const entries = this.#entries;
    return this.#isExpected.some(
      (isExpected, index) => !isExpected && isWrong(at(entries, 2 * index + 1), at(entries, 2 * index)),
    );
  }
}

/** A leaf's rows as the writer of an index sees them. Only some kinds of key ask what they need. */
function indexedRowsOf(handles: Handles, leaf: CatalogLeaf, withNeeds: boolean): IndexedRows {
  const inventory = new Inventory(handles);
  inventory.appendBlock(leaf.block);
  const rows = [...Array(leaf.length).keys()];
  for (const row of withNeeds ? rows : []) {
    const packed = leaf.needsOf(row);
    const needs = Array.from({ length: leaf.rows.number(row, FIELD.needCount) }, (_, need) =>
      inventory.rowOrLost(packed.toString("hex", need * HANDLE_BYTES, (need + 1) * HANDLE_BYTES)),
    );
    inventory.setNeeds(row, needs);
  }
  return {
    inventory,
    rows,
    ordinalOf: (row) => leaf.ordinal(row),
    ownerOf: (row) => leaf.owner(row),
    isLink: (row) => isAttributionRow(inventory, row),
  };
}

async function loadPart({ ctx, readings }: ScrubStep, part: IndexPart): Promise<LoadedPart | undefined> {
  const bytes = await ctx.content.get(part.key);
  const loaded = bytes && sha256(bytes) === part.sha256 ? new LoadedPart(part, bytes) : undefined;
  if (!loaded) readings.add(part, "changed");
  else readings.add(part, loaded.isWellFormed ? undefined : "mismatched");
  return loaded;
}

/**
 * Compares a stretch of a run's index, starting at key `from`, with the run's catalog. It must have each entry that the
 * rows call for. It may also have entries of removed rows, and earlier times of rows that were saved again.
 * Returns the key at which to go on, "done", or "unreadable" if the catalog is.
 */
export async function checkIndex(step: ScrubStep, run: Run, from: number): Promise<number | "done" | "unreadable"> {
  const left = run.index.filter(({ last }) => last >= from);
  const through = left.length > PARTS_PER_STEP ? at(left, PARTS_PER_STEP - 1).last : LAST_KEY;
  const next = left.some(({ last }) => last > through) ? through + 1 : "done";
  const isInStep = (key: number): boolean => key >= from && (key <= through || next === "done");
  const wanted = left.filter(({ first }) => first <= through);
  const parts = (await pMap(wanted, (part) => loadPart(step, part), { concurrency: 2 })).filter(
    (part) => part !== undefined,
  );
  if (parts.length < wanted.length) return next;

  const handles = await handlesFor(step.ctx, step.store);
  const kinds: number[] = Object.values(INDEX_KIND).filter(
    (kind) => kind >= kindOf(from) && (kind <= kindOf(through) || next === "done"),
  );
  const withNeeds = kinds.includes(INDEX_KIND.dependent) || kinds.includes(INDEX_KIND.link);
  const [RETIMED, AS_BUILT] = [1, 2];
  const rowStates = new Uint8Array(run.builtRows);
  const expect = (key: number, value: number): void => {
    if (!isInStep(key)) return;
    let isFound = false;
    for (const part of parts) isFound = part.expect(key, value) || isFound;
    if (isFound) return;
    const nearest = wanted.find(({ last }) => last >= key) ?? at(wanted, wanted.length - 1);
    step.readings.faults.set(nearest.key, "mismatched");
  };
  const outcome = await scanRun(step, run, (leaf, { retimed }) => {
    const indexed = indexedRowsOf(handles, leaf, withNeeds);
    for (const row of indexed.rows) rowStates[leaf.ordinal(row)] = retimed ? RETIMED : AS_BUILT;
    for (const kind of kinds)
      if (!retimed || kind !== INDEX_KIND.time) listEntries(indexed, kind, [0, leaf.length], expect);
  });
  if (outcome === "unreadable") return outcome;

  const isWrong = (key: number, value: number): boolean => {
    if (!isInStep(key)) return false;
    // Its value is no ordinal, so it can be judged only in a run that has lost no row.
    if (kindOf(key) === INDEX_KIND.presence) return outcome === "whole" && run.rows === run.builtRows;
    const state = rowStates[value] ?? AS_BUILT;
    return state === AS_BUILT || (state === RETIMED && kindOf(key) !== INDEX_KIND.time);
  };
  for (const loaded of parts)
    if (loaded.hasUnexpected(isWrong)) step.readings.faults.set(loaded.part.key, "mismatched");
  return next;
}
