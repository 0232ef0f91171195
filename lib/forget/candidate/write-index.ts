import { sortByKey } from "../../kernel/common/radix-sort.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import type { IndexPart } from "../../storage/base/descriptor.ts";
import type { IndexedRows } from "../../storage/base/index-keys.ts";
import { INDEX_KIND, listEntries } from "../../storage/base/index-keys.ts";
import { encodeIndexPart, INDEX_ENTRY_BYTES } from "../../storage/base/index-part.ts";
import { NumberColumn } from "../../storage/catalog/columns.ts";
import type { PoolWriter } from "./pool-writer.ts";

const ROWS_PER_TURN = 16_384;
const KEY_BITS = 29;

/** Writes a new run's index. It sorts one kind of key at a time, so that memory holds a seventh of it. */
export async function writeIndex(pool: PoolWriter, indexed: IndexedRows): Promise<IndexPart[]> {
  const { clock, tuning } = pool.candidate.ctx;
  const worked = takingTurns(clock);
  const partLength = 2 * Math.ceil(tuning.packBytes / 4 / INDEX_ENTRY_BYTES);
  const parts: IndexPart[] = [];
  const pending = new NumberColumn();
  const writePart = async (): Promise<void> => {
    const { bytes, summary } = encodeIndexPart(pending.values.subarray(0, pending.length), 2 * tuning.catalogBlockRows);
    pending.length = 0;
    parts.push({ ...(await pool.put("index", bytes)), ...summary });
  };
  for (const kind of Object.values(INDEX_KIND)) {
    const entries = new NumberColumn();
    const add = (key: number, value: number): void => {
      entries.push(value);
      entries.push(key);
    };
    for (let start = 0; start < indexed.rows.length; start += ROWS_PER_TURN) {
      listEntries(indexed, kind, [start, start + ROWS_PER_TURN], add);
      await worked(Math.min(ROWS_PER_TURN, indexed.rows.length) / 2);
    }
    const sorted = await sortByKey(entries.values.subarray(0, entries.length), KEY_BITS, worked);
    for (let start = 0; start < sorted.length; ) {
      const slice = sorted.subarray(start, start + partLength - pending.length);
      pending.append(slice);
      start += slice.length;
      if (pending.length === partLength) await writePart();
    }
  }
  if (pending.length > 0) await writePart();
  return parts;
}
