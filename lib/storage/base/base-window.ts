import pMap from "p-map";
import { at, groupBy, sum } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Catalog, FIELD, type SortKey } from "../catalog/catalog.ts";
import { Inventory } from "../catalog/inventory.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import type { CatalogLeaf } from "./catalog-leaf.ts";
import { CATALOG_SHAPE } from "./catalog-leaf.ts";
import { chooseLeaves, type LeafSearch } from "./choose-leaves.ts";
import type { CatalogSpan, Descriptor, Run } from "./descriptor.ts";
import {
  contentWords,
  handleWord,
  INDEX_KIND,
  indexKey,
  isPersonOwner,
  OWNER_BITS,
  presenceValue,
  timeKey,
} from "./index-keys.ts";
import type { IndexQuery } from "./index-reader.ts";
import { queryIndex } from "./index-reader.ts";
import { LoadBudget } from "./load-budget.ts";
import { PinnedReader } from "./pinned-reader.ts";
import type { PlanReads } from "./plan-reads.ts";
import { RowLoader } from "./row-loader.ts";
import { allLeaves, findLeaves, TREE_CONCURRENCY } from "./span-tree.ts";

const allRowsOf = ({ length }: CatalogLeaf): number[] => [...Array(length).keys()];

/** The ordinals of the rows in a range of save times that were saved again, and so have an earlier time in the index. */
async function retimedBetween(reader: PinnedReader, { catalog }: Run, from: number, before: number): Promise<number[]> {
  const spans = await allLeaves(reader, catalog, { onNode: ({ retimed }) => retimed === true });
  const ordinalsIn = async (span: CatalogSpan): Promise<number[]> => {
    const leaf = await reader.leaf(span);
    const isInRange = (row: number): boolean => leaf.rows.clockTime(row) >= from && leaf.rows.clockTime(row) < before;
    return allRowsOf(leaf)
      .filter(isInRange)
      .map((row) => leaf.ordinal(row));
  };
  const leaves = spans.filter(({ retimed }) => retimed);
  return (await pMap(leaves, ordinalsIn, { concurrency: TREE_CONCURRENCY })).flat();
}

/** For one run, the queries to put to its index. */
type Ask = (run: number) => readonly IndexQuery[];

export interface ChainHint {
  /**
   * The caller is following a chain, one link for each round trip. Its links often have neighbouring ids, so a leaf
   * that it comes back to is loaded whole.
   */
  readonly followsChain?: boolean;
}

/**
 * Loads chosen rows of a base into an inventory, through the runs' indexes. A few rows that were not asked for can come
 * along. Any damage that it meets is thrown.
 */
export class BaseWindow {
  readonly inventory: Inventory;
  readonly descriptor: Descriptor;
  readonly reads: PlanReads | undefined;
  readonly #reader: PinnedReader;
  readonly #loader: RowLoader;
  readonly #budget: LoadBudget;
  /** For each index key whose rows are all loaded or on their way, the load that brings them. */
  readonly #asked = new Map<number, Promise<void>>();
  readonly #leavesOnChain = new Set<string>();

  constructor(ctx: Context, handles: Handles, site: Site, descriptor: Descriptor, reads?: PlanReads) {
    this.reads = reads;
    this.inventory = new Inventory(handles);
    this.descriptor = descriptor;
    this.#reader = new PinnedReader(ctx, site.bucket, { reads });
    this.#loader = new RowLoader(this.#reader, this.inventory, site, descriptor.runs);
    this.#budget = new LoadBudget(sum(descriptor.runs, (run) => run.rows));
  }

  /** From now on it never throws `TooMuchToLoad`. */
  liftLimits(): void {
    this.#budget.lift();
  }

  /** Loads these runs whole, and not through their indexes. Call it first, if at all. */
  loadRunsFrom(firstRun: number): Promise<void> {
    return this.#loader.loadRunsFrom(firstRun);
  }

  loadHandles(handles: readonly Handle[], options?: ChainHint): Promise<void> {
    const isLacking = (handle: Handle): boolean => {
      const row = this.inventory.byHandle.first(handle);
      return row === undefined || !this.inventory.isLoaded(row);
    };
    return this.#loadKeys(
      handles.filter(isLacking).map((handle) => indexKey(INDEX_KIND.handle, handleWord(handle))),
      options,
    );
  }

  /** Every row of these ids and streams. */
  loadNames(names: readonly Handle[]): Promise<void> {
    const { inventory } = this;
    const byKey = groupBy(names, (name) => indexKey(INDEX_KIND.name, handleWord(name)));
    const runsWith = (key: number): Set<number | undefined> =>
      new Set(inventory.rowsNamed([...new Set(byKey.get(key))]).map((row) => inventory.runOf(row)));
    return this.#loadOnce([...byKey.keys()], async (fresh) => {
      const known = fresh.map((key) => ({ key, runs: runsWith(key) }));
      await this.#load(await this.#query((run) => known.map(({ key, runs }) => ({ key, hasOne: runs.has(run) }))));
    });
  }

  /** The rows that need one of these. With `onlyLinks`, just those that link one to a person. */
  loadDependents(
    rows: readonly number[],
    { onlyLinks = false, ...options }: ChainHint & { onlyLinks?: boolean } = {},
  ): Promise<void> {
    const kind = onlyLinks ? INDEX_KIND.link : INDEX_KIND.dependent;
    return this.#loadKeys(
      rows.map((row) => indexKey(kind, this.inventory.number(row, FIELD.handle))),
      options,
    );
  }

  async loadSavedBetween(from: number, before: number): Promise<void> {
    const query = { key: timeKey(from), through: timeKey(before) };
    const found = await this.#query(() => [query]);
    const retimed = await pMap(this.#loader.indexedRuns, (run) => retimedBetween(this.#reader, run, from, before));
    await this.#load(found.map((answers, run) => [...answers, at(retimed, run)]));
  }

  /** Loads the rows that `isWanted` picks from the leaves that a search chooses. Gives `until` of `ChosenLeaves`. */
  async search(
    search: LeafSearch,
    isWanted: (leaf: CatalogLeaf, row: number) => boolean,
  ): Promise<SortKey | undefined> {
    const { leaves, until } = await chooseLeaves(this.#reader, this.#loader.indexedRuns, search);
    const pick = (leaf: CatalogLeaf): number[] => {
      const rows = allRowsOf(leaf).filter((row) => isWanted(leaf, row));
      this.#budget.spendRows(rows.length);
      return rows;
    };
    await this.#loader.take((_, place) => leaves.filter(({ run }) => run === place).map(({ span }) => [span, pick]));
    return until;
  }

  /**
   * Loads revisions with the same payloads as these, until `isEnough` holds for each or there are no more. Thousands
   * can share one payload, so it takes a few at first and more each time.
   */
  async loadSamePayloads(rows: readonly number[], isEnough: (row: number) => boolean): Promise<void> {
    const { inventory } = this;
    const wanted = rows.filter((row) => !isEnough(row));
    const words = contentWords(inventory.handles, inventory, wanted);
    const groups = [...groupBy(wanted.keys(), (place) => indexKey(INDEX_KIND.content, at(words, place)))]
      .filter(([key]) => !this.#asked.has(key))
      .map(([key, places]) => ({ key, rows: places.map((place) => at(wanted, place)) }));
    const found = await this.#query((run) =>
      groups.map(({ key, rows }) => ({ key, hasOne: rows.some((row) => inventory.runOf(row) === run) })),
    );
    for (let start = 0, end = 4; ; start = end, end *= 4) {
      const isOpen = groups.map(({ rows }) => !rows.every(isEnough));
      const next = found.map((answers) =>
        answers.map((ordinals, group) => (isOpen[group] ? ordinals.slice(start, end) : [])),
      );
      if (next.every((answers) => answers.every(({ length }) => length === 0))) break;
      await this.#load(next);
    }
    // A payload that is still wanting has had all its revisions loaded.
    for (const { key, rows } of groups) if (!rows.every(isEnough)) this.#asked.set(key, Promise.resolve());
  }

  /**
   * For rows that the tail has added: finds which of those that it needs lie in the base, and which of its records the
   * base has too. A need that is in neither stays lost.
   */
  async matchTail(rows: readonly number[]): Promise<void> {
    const { inventory } = this;
    const unsure = [
      ...inventory.lost,
      ...rows.flatMap((row) =>
        inventory.needs(row).filter((need) => this.#loader.ownerless.delete(need) && inventory.unloaded.has(need)),
      ),
      ...new Set(rows.filter((row) => inventory.isLoaded(row) && inventory.runOf(row) === undefined)),
    ];
    const owners = await this.ownersOf(inventory, unsure);
    const repeated: number[] = [];
    for (const [place, row] of unsure.entries()) {
      const owner = owners[place];
      if (owner === undefined) continue;
      if (!inventory.isLoaded(row)) inventory.markUnloaded(row, owner);
      else repeated.push(indexKey(INDEX_KIND.handle, inventory.number(row, FIELD.handle)));
    }
    // The tail is loaded in any case, so what it repeats does not count against the limit.
    this.#budget.addRows(repeated.length);
    await this.#loadKeys(repeated);
  }

  /** For rows of any catalog, the owner of each that the indexed runs have or have had. It reads no catalog leaf. */
  async ownersOf(catalog: Catalog, rows: readonly number[]): Promise<(number | undefined)[]> {
    const queries = rows.map((row) => ({ key: indexKey(INDEX_KIND.presence, catalog.number(row, FIELD.handle)) }));
    const found = await this.#query(() => queries);
    return rows.map((row, place) => {
      const expected = presenceValue(catalog, row, 0) >>> OWNER_BITS;
      const owners = found
        .flatMap((answers) => at(answers, place))
        .filter((value) => value >>> OWNER_BITS === expected)
        .map((value) => value % 2 ** OWNER_BITS);
      // Should another handle have the same bits, its person must not be taken for this row's.
      return owners.find((owner) => !isPersonOwner(owner)) ?? owners[0];
    });
  }

  /** Loads the keys that are new. It also waits for the others, which another call may still be loading. */
  async #loadOnce(keys: readonly number[], load: (fresh: readonly number[]) => Promise<void>): Promise<void> {
    const fresh = [...new Set(keys)].filter((key) => !this.#asked.has(key));
    if (fresh.length > 0) {
      const loading = load(fresh);
      for (const key of fresh) this.#asked.set(key, loading);
    }
    await Promise.all(new Set(keys.map((key) => this.#asked.get(key))));
  }

  #loadKeys(keys: readonly number[], options?: ChainHint): Promise<void> {
    return this.#loadOnce(keys, async (fresh) => {
      const queries = fresh.map((key) => ({ key }));
      await this.#load(await this.#query(() => queries), options);
    });
  }

  /** By run, then by query. */
  #query(ask: Ask): Promise<number[][][]> {
    return pMap(this.#loader.indexedRuns, (run, place) => {
      const read = (queries: readonly IndexQuery[]): Promise<number[][]> => queryIndex(this.#reader, run, queries);
      return this.reads?.query(run, ask(place), read) ?? read(ask(place));
    });
  }

  async #load(found: readonly number[][][], { followsChain = false }: ChainHint = {}): Promise<void> {
    const ordinals = found.map((answers) => new Set(answers.flat()));
    const count = sum(ordinals, ({ size }) => size);
    if (count === 0) return;
    this.#budget.spendRows(count);
    this.#budget.spendRound();
    const comesBackTo = ({ key }: CatalogSpan): boolean =>
      followsChain && this.#leavesOnChain.size === this.#leavesOnChain.add(key).size;
    await this.#loader.take(async ({ catalog }, run) => {
      const sorted = [...at(ordinals, run)].sort((a, b) => a - b);
      const leaves = await findLeaves(this.#reader, CATALOG_SHAPE, catalog, sorted);
      return leaves.map(([span, wanted]) => [
        span,
        comesBackTo(span) ? allRowsOf : (leaf) => wanted.flatMap((ordinal) => leaf.rowAt(ordinal) ?? []),
      ]);
    });
  }
}
