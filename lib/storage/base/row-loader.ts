import type { LimitFunction } from "p-limit";
import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import { bulkLimit } from "../../kernel/ports/bulk-limit.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { Catalog } from "../catalog/catalog.ts";
import { assertWhole, type Inventory, type SealedPlace } from "../catalog/inventory.ts";
import { type Handle, HandleSet } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import type { CatalogLeaf } from "./catalog-leaf.ts";
import type { CatalogSpan, Run, TableSpan } from "./descriptor.ts";
import { loadRuns } from "./load-runs.ts";
import { packOf } from "./pack-table.ts";
import type { PinnedReader } from "./pinned-reader.ts";
import { RecordPlaces } from "./record-places.ts";

const NO_OWNER = 0;

/** A leaf, and which of its rows to take. */
export type Picking = readonly [CatalogSpan, (leaf: CatalogLeaf) => number[]];

/** A row that has been copied out of its leaf. */
interface Picked {
  readonly rows: Catalog;
  readonly row: number;
  readonly ordinal: number;
  readonly owner: number;
  readonly needs: Buffer;
}

/** Copies rows of a base into an inventory. What they need and is not loaded gets a stand-in. Damage is thrown. */
export class RowLoader {
  /** The runs from which rows are picked. Any later ones are loaded whole. */
  indexedRuns: readonly Run[];
  /** Stand-ins whose owner has not been looked up. */
  readonly ownerless = new Set<number>();
  readonly #reader: PinnedReader;
  readonly #inventory: Inventory;
  readonly #site: Site;
  readonly #containers = new Map<string, number>();
  readonly #limit: LimitFunction;
  readonly #worked: (rows: number) => Promise<void>;

  constructor(reader: PinnedReader, inventory: Inventory, site: Site, runs: readonly Run[]) {
    this.indexedRuns = runs;
    this.#reader = reader;
    this.#inventory = inventory;
    this.#site = site;
    this.#limit = bulkLimit(reader.ctx);
    this.#worked = takingTurns(reader.ctx.clock);
  }

  /** Call it first, if at all. */
  async loadRunsFrom(firstRun: number): Promise<void> {
    const runs = this.indexedRuns;
    const standIn = (handle: Handle): number => this.#rowOrUnloaded(handle);
    await loadRuns(this.#reader.ctx, this.#inventory, this.#site, { runs, firstRun, standIn });
    assertWhole(this.#inventory);
    this.indexedRuns = runs.slice(0, firstRun);
  }

  async take(pickingsIn: (run: Run, place: number) => Picking[] | Promise<Picking[]>): Promise<void> {
    const inventory = this.#inventory;
    const additions = await pMap(this.indexedRuns, async (run, place) =>
      this.#fetch(place, await pickingsIn(run, place)),
    );
    // Rows join in a fixed order, whichever read came back first.
    const added = additions.flat().flatMap(([{ rows, row, needs }, place]) => {
      const known = inventory.byHandle.match(rows, row);
      const isNew = known === undefined || inventory.runOf(known) === undefined;
      return isNew ? { row: inventory.addSealed(rows, row, place), needs } : [];
    });
    for (const { row, needs } of added) {
      const needed = Array.from(new HandleSet(needs), (need) => this.#rowOrUnloaded(need));
      inventory.setNeeds(row, needed);
    }
  }

  async #fetch(runPlace: number, leaves: readonly Picking[]): Promise<[Picked, SealedPlace][]> {
    const pick = (leaf: Picking): Promise<Picked[]> => this.#limit(() => this.#pick(leaf));
    const picked = (await pMap(leaves, pick, { concurrency: this.#limit.concurrency })).flat();
    const of = { handles: this.#inventory.handles, site: this.#site, run: at(this.indexedRuns, runPlace) };
    const places = await RecordPlaces.forRows(this.#reader, of, picked);
    return picked.map((one) => {
      const { rows, row, ordinal, owner } = one;
      const { pack, offset, blob } = places.get(rows, row);
      return [one, { container: this.#containerOf(pack, runPlace), offset, blob, ordinal, owner }];
    });
  }

  /** Copies what it wants out of the leaf, so that only a few leaves are in memory at once. */
  async #pick([span, choose]: Picking): Promise<Picked[]> {
    const leaf = await this.#reader.leaf(span);
    await this.#worked(leaf.length);
    const wanted = choose(leaf);
    const rows = new Catalog(wanted.length);
    return wanted.map((source, row) => {
      rows.copyRow(row, leaf.rows, source);
      const needs = Buffer.from(leaf.needsOf(source));
      return { rows, row, ordinal: leaf.ordinal(source), owner: leaf.owner(source), needs };
    });
  }

  #containerOf(pack: TableSpan, run: number): number {
    const { key } = pack;
    const container =
      this.#containers.get(key) ??
      this.#inventory.containers.push({ site: this.#site, key, pack: packOf(pack), run }) - 1;
    this.#containers.set(key, container);
    return container;
  }

  /** What a sealed row needs is in the base too. */
  #rowOrUnloaded(handle: Handle): number {
    const inventory = this.#inventory;
    const { length } = inventory;
    const row = inventory.rowOrLost(handle);
    if (row === length) this.ownerless.add(inventory.markUnloaded(row, NO_OWNER));
    return row;
  }
}
