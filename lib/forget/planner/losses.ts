import { DAY } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Inventory, Repeat } from "../../storage/catalog/inventory.ts";
import { blobOf, isBlobIntact, readRecords } from "../../storage/catalog/records.ts";
import { possiblyLiveKeys } from "../../storage/image/pool.ts";
import { recoverTailObject } from "../../storage/image/recover-tail.ts";
import type { Prerequisite } from "../../storage/image/relink.ts";
import { neededLostRows, stubAbsent } from "../../storage/image/remains.ts";
import { type Strays, strayObjects } from "../../storage/image/stray-objects.ts";
import { isTailKey } from "../../storage/image/unreadable.ts";
import { findDamagedRows } from "../../storage/image/verify-rows.ts";
import { firstNamedAt, type JournalEntry, parseEntry } from "../../storage/journal/entry.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { isSubjectId } from "../../store/person-records/record.ts";

/** What a plan has made of the damage that it met. */
export class Losses {
  /** Lost rows and stubs that the next image does without, because they stand for nothing any more. */
  readonly discarded = new Set<number>();
  /** Rows that were rebuilt from a damaged object, or taken from a save that repeated them. */
  readonly recovered: number[] = [];
  /** Rows that became stubs. */
  readonly stubbed: number[] = [];
  /** The keys of objects that are gone with records that no copy has, and how many records each had at least. */
  readonly vanished = new Map<string, number>();
  /** The keys of opaque objects that the caller has given up. */
  readonly givenUp: string[] = [];
  /** Those that would have to be given up too. */
  readonly unapproved: string[] = [];
  /** The stubs of those that stay because a hold may cover them. */
  readonly kept: number[] = [];
}

export function lostRowsWhere(inventory: Inventory, matches: (name: string) => boolean): number[] {
  return [...inventory.lost].filter((row) => matches(inventory.name(row)));
}

/** Reads the rows, and marks those whose bytes are damaged. */
export async function markDamage(ctx: Context, inventory: Inventory, rows: Iterable<number>): Promise<void> {
  const readable = [...new Set(rows)].filter((row) => !inventory.lost.has(row));
  for (const row of await findDamagedRows(ctx, inventory, readable)) inventory.markDamaged(row);
}

/** Mends those of the damaged rows whose records a recent write has saved again, whole. */
export async function recoverFromRepeats(
  ctx: Context,
  inventory: Inventory,
  damaged: readonly number[],
  losses: Losses,
): Promise<void> {
  const isWhole = async ({ record }: Repeat): Promise<boolean> => {
    const blob = blobOf(record);
    return (await unlessDamaged(readRecords(ctx, [record]))) !== undefined && (!blob || isBlobIntact(ctx, blob));
  };
  for (const row of damaged) {
    for (const repeat of inventory.repeats.get(row) ?? []) {
      if (!(await isWhole(repeat))) continue;
      inventory.moveToRepeat(row, repeat);
      losses.recovered.push(row);
      break;
    }
  }
}

/** Takes in the records of unreadable tail objects, where their documents are still whole. */
export async function recoverTail(
  ctx: Context,
  head: JournalEntry,
  inventory: Inventory,
  losses: Losses,
  isWanted: (key: string) => boolean = () => true,
): Promise<void> {
  const rows = lostRowsWhere(inventory, (key) => isTailKey(key) && isWanted(key));
  if (rows.length === 0) return;
  const site = liveSite(ctx, head);
  const begun = parseEntry(await witnessedEntry(ctx, head.store, firstNamedAt(head.image.name)));
  const now = ctx.clock.now();
  for (const row of rows) {
    const key = inventory.name(row);
    const records = await recoverTailObject(ctx, inventory.handles, site, key, { from: begun.at - DAY, now });
    if (!records) continue;
    const recovered = inventory.addTailObject(site, key, records);
    await markDamage(ctx, inventory, recovered);
    for (const each of recovered) if (!inventory.damaged.has(each)) losses.recovered.push(each);
    losses.discarded.add(row);
  }
}

export async function straysOf(ctx: Context, head: JournalEntry, inventory: Inventory): Promise<Strays> {
  const pooled = await possiblyLiveKeys(ctx, head);
  return strayObjects(ctx, inventory, { store: head.store, site: liveSite(ctx, head), pooled });
}

/** Makes stubs of the lost rows that something needs, and gives them. */
export function stubPrerequisites(
  ctx: Context,
  head: JournalEntry,
  inventory: Inventory,
  identities: ReadonlyMap<number, Prerequisite>,
  isWanted: (row: number) => boolean = () => true,
): number[] {
  const needed = [...neededLostRows(inventory)].filter(([row]) => isWanted(row));
  for (const [row, neededAt] of needed) {
    const identity = identities.get(row);
    // Data depends on a person's record, and that on nothing.
    const isRoot = identity?.kind === "revision" && isSubjectId(identity.name);
    stubAbsent(inventory, liveSite(ctx, head), row, { identity, neededAt, isRoot });
  }
  return needed.map(([row]) => row);
}
