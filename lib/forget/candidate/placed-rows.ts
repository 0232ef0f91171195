import { pMapIterable } from "p-map";
import { hasCode } from "../../kernel/errors/errors.ts";
import { bulkConcurrency } from "../../kernel/ports/bulk-limit.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { CatalogSpan, Descriptor } from "../../storage/base/descriptor.ts";
import { cachedDescriptor } from "../../storage/base/descriptor.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import type { Forest } from "../../storage/base/span-tree.ts";
import { differences } from "../../storage/base/span-tree.ts";
import { type Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { AttemptDead, type Candidate } from "./candidate.ts";

const SUMMED_FIELDS = [
  FIELD.handle,
  FIELD.handle + 4,
  FIELD.handle + 8,
  FIELD.handle + 12,
  FIELD.savedAt,
  FIELD.savedAt + 4,
];

/** A sum over rows that does not depend on their order, and to which a row can be added and taken away again. */
class RowSum {
  readonly #words = new Int32Array(SUMMED_FIELDS.length);

  add(rows: Catalog, row: number, sign: 1 | -1): void {
    for (let index = 0; index < SUMMED_FIELDS.length; index++) {
      (this.#words[index] as number) += sign * rows.number(row, SUMMED_FIELDS[index] as number);
    }
  }

  get isZero(): boolean {
    return this.#words.every((word) => word === 0);
  }
}

/** What a candidate holds of the rows that a plan has loaded, as its stored catalogs show. */
export class PlacedRows {
  readonly #inventory: Inventory;
  readonly #sharesLiveRuns: boolean;
  /** NaN for a row that the candidate lacks. A row with no entry is as the live base has it. */
  readonly #times: (number | undefined)[];

  private constructor(inventory: Inventory, sharesLiveRuns: boolean) {
    this.#inventory = inventory;
    this.#sharesLiveRuns = sharesLiveRuns;
    this.#times = new Array(inventory.length);
  }

  /**
   * Reads back each catalog leaf that the candidate has written, and those of the live base that it does without. Any
   * row in them that the plan has not loaded must be in both alike, so nothing can have gone that the plan did not remove.
   */
  static async read(
    { ctx, head, site }: Candidate,
    inventory: Inventory,
    built: Descriptor,
    sharesLiveRuns: boolean,
  ): Promise<PlacedRows> {
    const live = sharesLiveRuns ? await cachedDescriptor(ctx, liveSite(ctx, head), head.image.descriptor) : undefined;
    const before = new PinnedReader(ctx, "content");
    const after = new PinnedReader(ctx, site.bucket, { afresh: true });
    const forestOf = (reader: PinnedReader, descriptor?: Descriptor): Forest<CatalogSpan> => ({
      spans: descriptor?.runs.flatMap(({ catalog }) => catalog) ?? [],
      children: (node) => reader.children(node),
    });
    const placed = new PlacedRows(inventory, sharesLiveRuns);
    const unloaded = new RowSum();
    const worked = takingTurns(ctx.clock);
    const compare = async (reader: PinnedReader, spans: readonly CatalogSpan[], sign: 1 | -1): Promise<void> => {
      const leaves = spans.filter(({ height }) => height === 0);
      for await (const rows of pMapIterable(leaves, (span) => reader.rows(span), {
        concurrency: bulkConcurrency(ctx),
      })) {
        for (let index = 0; index < rows.length; index++) {
          const row = inventory.byHandle.match(rows, index);
          if (row === undefined || !inventory.isLoaded(row)) unloaded.add(rows, index, sign);
          // Any record that a late write puts in a stub's place is newer than the stub.
          else placed.#times[row] = sign < 0 ? Number.NaN : rows.isStub(index) ? -Infinity : rows.savedAt(index);
        }
        await worked(rows.length);
      }
    };
    try {
      // A new node is in the cache only once it has been read back.
      const [dropped, written] = await differences(
        [forestOf(before, live), forestOf(new PinnedReader(ctx, site.bucket), built)],
        ({ key, origin }) => origin ?? key,
      );
      await compare(before, dropped, -1);
      await compare(after, written, 1);
    } catch (cause) {
      if (!hasCode(cause, "damaged")) throw cause;
      throw new AttemptDead("A catalog did not read back as it was written.", { cause });
    }
    if (!unloaded.isZero) throw new AttemptDead("The source has changed since it was planned.");
    return placed;
  }

  /** The row's save time in the candidate, or NaN if that lacks it. */
  timeOf(row: number): number {
    const inventory = this.#inventory;
    const isShared = this.#sharesLiveRuns && inventory.runOf(row) !== undefined;
    return this.#times[row] ?? (isShared ? (inventory.retimed.get(row) ?? inventory.savedAt(row)) : Number.NaN);
  }

  /** Call once the row has been added to the candidate's tail. */
  place(row: number): void {
    this.#times[row] = this.#inventory.savedAt(row);
  }
}
