import { createHash } from "node:crypto";
import { at, runsOf } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { lostEntry } from "../catalog/drafts.ts";
import { type Entry, hasPayload } from "../catalog/entry.ts";
import { fetchRecords } from "../catalog/fetch-records.ts";
import type { Inventory } from "../catalog/inventory.ts";
import { SAVE_TIME_STEP } from "../catalog/save-order.ts";
import type { ObjectAddress, Site } from "../layout.ts";
import type { Prerequisite } from "./relink.ts";
import { OPAQUE } from "./unreadable.ts";

// Damaged bytes may still be evidence, or be mended by hand. So a stub keeps them, pinned as they are now.

type Remains = Pick<Entry, "size" | "content">;

export const remainsOf = (bytes: Uint8Array): Remains => ({ size: bytes.length, content: sha256(bytes) });

/** Nothing for an object that is absent or empty. */
export async function measureObject(ctx: Context, { bucket, key }: ObjectAddress): Promise<Remains | undefined> {
  const hash = createHash("sha256");
  let size = 0;
  await ctx[bucket].scan(key, (chunk) => {
    hash.update(chunk);
    size += chunk.length;
  });
  return size > 0 ? { size, content: hash.digest("hex") } : undefined;
}

/** Turns rows whose bytes do not match their digests into stubs. */
export async function stubDamaged(ctx: Context, inventory: Inventory, rows: readonly number[]): Promise<void> {
  for (const run of runsOf(rows, ctx.tuning.packBytes, (row) => inventory.recordSize(row))) {
    const entries = run.map((row) => inventory.locate(row));
    const records = await fetchRecords(ctx, entries);
    for (const [index, entry] of entries.entries()) {
      const { bucket, blob: key, kind } = entry;
      const bytes = at(records, index);
      const documentSize = Math.min(entry.documentSize, bytes.length);
      const blob = key === undefined ? undefined : await measureObject(ctx, { bucket, key });
      const payload = blob ?? (hasPayload(kind) || entry.external ? remainsOf(bytes.subarray(documentSize)) : {});
      const remains = { ...entry, ...payload, documentSize, external: blob !== undefined };
      inventory.setStub(at(run, index), remains, blob && key);
    }
  }
}

/** For each lost row that something needs, the earliest save time among those that do. */
export function neededLostRows(inventory: Inventory): Map<number, number> {
  const needed = new Map<number, number>();
  for (const row of inventory.lost.size > 0 ? inventory.rows() : []) {
    for (const need of inventory.needs(row).filter((each) => inventory.lost.has(each))) {
      needed.set(need, Math.min(needed.get(need) ?? Infinity, inventory.savedAt(row)));
    }
  }
  return needed;
}

/**
 * Turns an absent prerequisite into a stub. Its save time is unknown, so it is dated just before the first record that
 * needs it. Retention then never removes it too early.
 */
export function stubAbsent(
  inventory: Inventory,
  site: Site,
  row: number,
  { identity, neededAt, isRoot }: { identity: Prerequisite | undefined; neededAt: number; isRoot: boolean },
): void {
  const known = { ...inventory.entry(row), ...identity, ...remainsOf(NO_BYTES) };
  inventory.setStub(row, { ...known, savedAt: neededAt - SAVE_TIME_STEP, edgesLost: !isRoot }, undefined, site);
}

/** Keeps an opaque object whole, as the payload of a stub. */
export function stubOpaque(inventory: Inventory, site: Site, key: string, remains: Remains): number {
  const row = inventory.addUnreadable(key);
  const entry = { ...lostEntry(inventory.handle(row), key), ...remains, nameHandle: OPAQUE, external: true };
  inventory.setStub(row, entry, key, site);
  return row;
}
