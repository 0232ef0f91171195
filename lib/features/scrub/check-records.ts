import { at } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { ForgetgateError } from "../../kernel/errors/errors.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { CatalogLeaf, LeafBuilder } from "../../storage/base/catalog-leaf.ts";
import type { Run, TableSpan } from "../../storage/base/descriptor.ts";
import { currentOffset, isPackId, packNumber } from "../../storage/base/pack-table.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import { allLeaves } from "../../storage/base/span-tree.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { documentDraft } from "../../storage/catalog/drafts.ts";
import { type Entry, recordSize, unlessDamaged } from "../../storage/catalog/entry.ts";
import { isIntact } from "../../storage/catalog/records.ts";
import { HANDLE_BYTES, type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { scanRun } from "./scan-run.ts";
import { readInTime, type ScrubStep } from "./step.ts";

// The catalog is in order of id and the packs are not. So a step scans the whole catalog for the rows of as many packs
// as fit its memory, and then reads those packs once each.

/** Keeps the rows of the first packs in a list. It gives up the last pack whenever it has too many rows. */
class RowsByPack {
  readonly packs: TableSpan[];
  readonly #builders = new Map<number, LeafBuilder>();
  readonly #mostRows: number;
  #count = 0;

  constructor(packs: readonly TableSpan[], mostRows: number) {
    this.packs = [...packs];
    this.#mostRows = mostRows;
    for (const { id } of packs) this.#builders.set(packNumber(id), new LeafBuilder(0));
  }

  take(leaf: CatalogLeaf): void {
    for (let row = 0; row < leaf.length; row++) {
      const builder = this.#builders.get(leaf.rows.number(row, FIELD.container));
      if (!builder) continue;
      builder.add(leaf.rows, row, leaf.placement(row));
      const needs = leaf.needsOf(row);
      for (let offset = 0; offset < needs.length; offset += HANDLE_BYTES) builder.addNeed(needs, offset);
      this.#count++;
    }
    while (this.#count > this.#mostRows && this.packs.length > 1) {
      const last = packNumber(at(this.packs, this.packs.length - 1).id);
      this.#count -= this.#builders.get(last)?.rows.length ?? 0;
      this.#builders.delete(last);
      this.packs.pop();
    }
  }

  rowsOf({ id }: TableSpan): CatalogLeaf | undefined {
    const builder = this.#builders.get(packNumber(id));
    return builder?.rows.length ? new CatalogLeaf(builder.encode().bytes) : undefined;
  }
}

/** Whether a row says what its document does. It may need more, since a merge or an attribution adds edges. */
function describesDocument(handles: Handles, entry: Entry, needs: Buffer, document: Buffer): boolean {
  if (entry.stub || entry.kind === "content" || entry.kind === "lost") return true;
  try {
    const { entry: expected } = documentDraft(handles, entry.kind, document, { upload: "" }, entry.savedAt);
    const listed = new Set(needs.toString("hex").match(/.{32}/g));
    return (
      (["name", "nameHandle", "handle", "content", "size"] as const).every(
        (field) => entry[field] === expected[field],
      ) && expected.needs.every((need) => listed.has(need))
    );
  } catch (error) {
    if (error instanceof ForgetgateError) return false;
    throw error;
  }
}

/** The run's packs from this number on. */
async function packsFrom({ ctx }: ScrubStep, { table }: Run, from: number): Promise<TableSpan[] | undefined> {
  const reader = new PinnedReader(ctx, "content", { afresh: true });
  const spans = await unlessDamaged(allLeaves(reader, table, { onNode: ({ id }) => isPackId(id) }));
  return spans?.filter(({ id }) => isPackId(id) && packNumber(id) >= from);
}

/**
 * Reads a run's packs, starting at number `from`, and compares each record with its row. Returns the number at which to
 * go on, "done", or "unreadable" if the run's trees are.
 */
export async function checkRecords(step: ScrubStep, run: Run, from: number): Promise<number | "done" | "unreadable"> {
  const { ctx, store, readings } = step;
  // The table is read first. Rows can only go after that, so each row that the scan finds lies in these packs.
  const left = await packsFrom(step, run, from);
  if (!left) return "unreadable";
  const { catalogBlockRows, packBytes } = ctx.tuning;
  const gathered = new RowsByPack(left.slice(0, 8 * catalogBlockRows), 2 * catalogBlockRows ** 2);
  const outcome = await scanRun(step, run, (leaf) => gathered.take(leaf));
  if (outcome === "unreadable") return outcome;

  const handles = await handlesFor(ctx, store);
  const worked = takingTurns(ctx.clock, 256);
  const matchesRows = async (pack: TableSpan, bytes: Buffer): Promise<boolean> => {
    const leaf = gathered.rowsOf(pack);
    let accounted = 0;
    for (let row = 0; leaf && row < leaf.length; row++) {
      const entry = leaf.rows.entry(row);
      const offset = currentOffset(pack.holes, leaf.placement(row).offset);
      const record = bytes.subarray(offset, offset + recordSize(entry));
      if (!isIntact({ ...entry, bucket: "content", key: pack.key, offset }, record)) return false;
      if (!describesDocument(handles, entry, leaf.needsOf(row), record.subarray(0, entry.documentSize))) return false;
      accounted += record.length;
      await worked(1);
    }
    // Bytes that no row accounts for could be a record that was forgotten.
    return outcome === "changed" || accounted === pack.size;
  };
  const count = await readInTime(step, gathered.packs, 2 * packBytes, async (pack) => {
    const bytes = await ctx.content.get(pack.key);
    if (!bytes || sha256(bytes) !== pack.sha256) readings.add(pack, "changed");
    else readings.add(pack, (await matchesRows(pack, bytes)) ? undefined : "mismatched");
  });
  return count < left.length ? packNumber(at(left, count).id) : "done";
}
