import pMap from "p-map";
import { at, groupBy, sum } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { Catalog, FIELD, type SortKey } from "../catalog/catalog.ts";
import type { SealedPlace } from "../catalog/inventory.ts";
import { assertWhole, Inventory } from "../catalog/inventory.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import { HandleSet } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import type { CatalogLeaf, RowPlacement } from "./catalog-leaf.ts";
import { CATALOG_SHAPE } from "./catalog-leaf.ts";
import { chooseLeaves, type LeafSearch } from "./choose-leaves.ts";
import type { CatalogSpan, Descriptor, Run, TableSpan } from "./descriptor.ts";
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
import { loadRuns } from "./load-runs.ts";
import { currentOffset, findObjects, packId, packOf, payloadId } from "./pack-table.ts";
import { PinnedReader } from "./pinned-reader.ts";
import { allLeaves, findLeaves, TREE_CONCURRENCY } from "./span-tree.ts";

/** Thrown when so much of a base is wanted that loading all of it costs less. */
export class TooMuchToLoad extends Error {}

/** A row that is loaded by itself costs about as much as this many in a whole catalog. */
const ROW_COST = 32;
const FEW_ROWS = 5000;
/** A whole catalog gives about this many rows in the time of one round of lookups. */
const ROWS_PER_ROUND = 10_000;
const FEW_ROUNDS = 200;

const NO_OWNER = 0;

const allRowsOf = ({ length }: CatalogLeaf): number[] => [...Array(length).keys()];

/** For one run, the queries to put to its index. */
type Ask = (run: number) => readonly IndexQuery[];

/** A leaf, and which of its rows to take. */
type Picking = readonly [CatalogSpan, (leaf: CatalogLeaf) => number[]];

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
  readonly #site: Site;
  readonly #reader: PinnedReader;
  /** The runs before this one are read through their indexes. The others are loaded whole. */
  #firstWholeRun: number;
  /** For each index key that has been asked for, the load that answers it. */
  readonly #asked = new Map<number, Promise<void>>();
  /** The keys of payloads whose every revision is loaded. Planning again behind a fence then asks the index nothing. */
  readonly #exhaustedPayloads = new Set<number>();
  readonly #containers = new Map<string, number>();
  readonly #leavesOnChain = new Set<string>();
  /** Stand-ins whose owner has not been looked up. */
  readonly #ownerless = new Set<number>();
  #rowsLeft: number;
  #roundsLeft: number;

  constructor(ctx: Context, handles: Handles, site: Site, descriptor: Descriptor) {
    this.inventory = new Inventory(handles);
    this.descriptor = descriptor;
    this.#site = site;
    this.#reader = new PinnedReader(ctx, site.bucket);
    this.#firstWholeRun = descriptor.runs.length;
    const rows = sum(descriptor.runs, (run) => run.rows);
    this.#rowsLeft = Math.max(FEW_ROWS, rows / ROW_COST);
    this.#roundsLeft = Math.max(FEW_ROUNDS, rows / ROWS_PER_ROUND);
  }

  /** From now on it never throws `TooMuchToLoad`. */
  liftLimits(): void {
    this.#rowsLeft = this.#roundsLeft = Infinity;
  }

  /** Call it first, if at all. */
  async loadRunsFrom(firstRun: number): Promise<void> {
    const { inventory, descriptor } = this;
    const standIn = (handle: Handle): number => this.#rowOrUnloaded(handle);
    await loadRuns(this.#reader.ctx, inventory, this.#site, { runs: descriptor.runs, firstRun, standIn });
    assertWhole(inventory);
    this.#firstWholeRun = firstRun;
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
    const retimedIn = async ({ catalog }: Run, run: number): Promise<void> => {
      const spans = await allLeaves(this.#reader, catalog, { onNode: ({ retimed }) => retimed === true });
      const ordinalsIn = async (span: CatalogSpan): Promise<number[]> => {
        const leaf = await this.#reader.leaf(span);
        const isInRange = (row: number): boolean =>
          leaf.rows.clockTime(row) >= from && leaf.rows.clockTime(row) < before;
        return allRowsOf(leaf)
          .filter(isInRange)
          .map((row) => leaf.ordinal(row));
      };
      at(found, run).push(
        (
          await pMap(
            spans.filter(({ retimed }) => retimed),
            ordinalsIn,
            { concurrency: TREE_CONCURRENCY },
          )
        ).flat(),
      );
    };
    await pMap(this.descriptor.runs.slice(0, this.#firstWholeRun), retimedIn);
    await this.#load(found);
  }

  /** Loads the rows that `isWanted` picks from the leaves that a search chooses. Gives `until` of `ChosenLeaves`. */
  async search(
    search: LeafSearch,
    isWanted: (leaf: CatalogLeaf, row: number) => boolean,
  ): Promise<SortKey | undefined> {
    const runs = this.descriptor.runs.slice(0, this.#firstWholeRun);
    const { leaves, until } = await chooseLeaves(this.#reader, runs, search);
    const pick = (leaf: CatalogLeaf): number[] => {
      const rows = allRowsOf(leaf).filter((row) => isWanted(leaf, row));
      this.#rowsLeft -= rows.length;
      if (this.#rowsLeft < 0) throw new TooMuchToLoad();
      return rows;
    };
    await this.#take((run) => leaves.filter((leaf) => leaf.run === run).map(({ span }) => [span, pick]));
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
      .filter(([key]) => !this.#exhaustedPayloads.has(key))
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
    for (const { key, rows } of groups) if (!rows.every(isEnough)) this.#exhaustedPayloads.add(key);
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
        inventory.needs(row).filter((need) => this.#ownerless.delete(need) && inventory.unloaded.has(need)),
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
    this.#rowsLeft += repeated.length;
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
    return pMap(this.descriptor.runs.slice(0, this.#firstWholeRun), (run, place) =>
      queryIndex(this.#reader, run, ask(place)),
    );
  }

  async #load(found: readonly number[][][], { followsChain = false }: ChainHint = {}): Promise<void> {
    const ordinals = found.map((answers) => new Set(answers.flat()));
    const count = sum(ordinals, ({ size }) => size);
    if (count === 0) return;
    this.#rowsLeft -= count;
    if (this.#rowsLeft < 0 || this.#roundsLeft-- <= 0) throw new TooMuchToLoad();
    const comesBackTo = ({ key }: CatalogSpan): boolean =>
      followsChain && this.#leavesOnChain.size === this.#leavesOnChain.add(key).size;
    await this.#take(async (run) => {
      const sorted = [...at(ordinals, run)].sort((a, b) => a - b);
      const leaves = await findLeaves(this.#reader, CATALOG_SHAPE, at(this.descriptor.runs, run).catalog, sorted);
      return leaves.map(([span, wanted]) => [
        span,
        comesBackTo(span) ? allRowsOf : (leaf) => wanted.flatMap((ordinal) => leaf.rowAt(ordinal) ?? []),
      ]);
    });
  }

  async #take(pickingsIn: (run: number) => Picking[] | Promise<Picking[]>): Promise<void> {
    const runs = this.descriptor.runs.slice(0, this.#firstWholeRun);
    const additions = await pMap(runs, async (_, run) => this.#fetch(run, await pickingsIn(run)));
    // Rows join in a fixed order, whichever read came back first.
    const added = additions.flat().flatMap(({ rows, row, place, needs }) => {
      const known = this.inventory.byHandle.match(rows, row);
      const isNew = known === undefined || this.inventory.runOf(known) === undefined;
      return isNew ? { row: this.inventory.addSealed(rows, row, place), needs } : [];
    });
    for (const { row, needs } of added) {
      this.inventory.setNeeds(
        row,
        Array.from(new HandleSet(needs), (need) => this.#rowOrUnloaded(need)),
      );
    }
  }

  /** Copies what it wants out of each leaf, so that only a few leaves are in memory at once. */
  async #fetch(
    place: number,
    leaves: readonly Picking[],
  ): Promise<{ rows: Catalog; row: number; place: SealedPlace; needs: Buffer }[]> {
    const run = at(this.descriptor.runs, place);
    const { handles } = this.inventory;
    const pick = async ([span, choose]: Picking): Promise<[Catalog, number, RowPlacement, Buffer][]> => {
      const leaf = await this.#reader.leaf(span);
      const wanted = choose(leaf);
      const rows = new Catalog(wanted.length);
      return wanted.map((source, row) => {
        rows.copyRow(row, leaf.rows, source);
        return [rows, row, leaf.placement(source), Buffer.from(leaf.needsOf(source))];
      });
    };
    const picked = (await pMap(leaves, pick, { concurrency: 2 * TREE_CONCURRENCY })).flat();
    const table = await findObjects(this.#reader, handles, run, picked);
    return picked.map(([rows, row, { ordinal, owner, pack: number, offset }, needs]) => {
      const pack = table(packId(number));
      const blob = rows.isExternal(row) ? table(payloadId(handles, rows.content(row))).key : undefined;
      return {
        rows,
        row,
        needs,
        place: {
          container: this.#containerOf(pack, place),
          offset: currentOffset(pack.holes, offset),
          blob,
          ordinal,
          owner,
        },
      };
    });
  }

  #containerOf(pack: TableSpan, run: number): number {
    const { key } = pack;
    const container =
      this.#containers.get(key) ??
      this.inventory.containers.push({ site: this.#site, key, pack: packOf(pack), run }) - 1;
    this.#containers.set(key, container);
    return container;
  }

  /** What a sealed row needs is in the base too. */
  #rowOrUnloaded(handle: Handle): number {
    const { inventory } = this;
    const { length } = inventory;
    const row = inventory.rowOrLost(handle);
    if (row === length) this.#ownerless.add(inventory.markUnloaded(row, NO_OWNER));
    return row;
  }
}
