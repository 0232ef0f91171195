import { findBackup } from "../backup/managed.ts";
import { at, groupBy, runsOf } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import { FIELD } from "../image/catalog.ts";
import type { Kind } from "../image/entry.ts";
import type { Inventory } from "../image/inventory.ts";
import { loadSealed } from "../image/load-inventory.ts";
import { structuralFaults } from "../image/structure.ts";
import { findDamagedRows } from "../image/verify-rows.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { enter } from "../journal/gate.ts";
import { tombstonesOf } from "../journal/tombstones.ts";
import { loadExpectedInventory } from "../replacement/seen-tail.ts";
import { reading } from "../store/access.ts";
import { interrupted } from "../transfer/refusals.ts";
import { findDeadCopies } from "./dead-copies.ts";

const MAX_LISTED = 1000;

/** One call reads for about this long, which leaves room within a gateway's 29 seconds. */
const READING_MILLISECONDS = 10_000;

export const FAULTS = ["unreadable", "missing", "wrong-size", "changed", "forgotten"] as const;
type Fault = (typeof FAULTS)[number];

interface Damage {
  readonly fault: Fault;
  readonly kind: Kind;
  /** An id, a stream's name or a digest. For what is unreadable, where it lay. */
  readonly name: string;
  readonly digest?: string;
  readonly key?: string;
}

/** The last record that was read. Records never move within an image. */
interface CheckCursor {
  readonly image: string;
  readonly key: string;
  readonly offset: number;
}

export interface CheckInput {
  readonly deep?: boolean | undefined;
  /** A managed backup to check in place of the live image. */
  readonly backup?: string | undefined;
  readonly after?: CheckCursor | undefined;
}

export interface CheckPage {
  readonly generation: number;
  readonly objects: number;
  /** How many of them have had every byte read so far. */
  readonly read: number;
  readonly damaged: number;
  readonly damage: Damage[];
  readonly deadCopies: number;
  readonly next?: CheckCursor | undefined;
}

function describe(inventory: Inventory, [row, fault]: [number, Fault]): Damage {
  if (fault === "unreadable") return { fault, kind: "lost", name: inventory.name(row) };
  const { kind, name, digest, key, blob } = inventory.locate(row);
  return { fault, kind, name, digest, key: blob ?? key };
}

/** By key and then by place, an order that later writes do not disturb. */
function inKeyOrder(inventory: Inventory, rows: number[]): number[] {
  const offsetOf = (row: number): number => inventory.number(row, FIELD.offset);
  return [...groupBy(rows, (row) => inventory.container(row).key)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, together]) => together.sort((a, b) => offsetOf(a) - offsetOf(b)));
}

async function checkImage(ctx: Context, head: JournalEntry, input: CheckInput): Promise<Omit<CheckPage, "deadCopies">> {
  const { store } = head;
  const { after } = input;
  const deadline = ctx.clock.now() + READING_MILLISECONDS;
  const backup = input.backup === undefined ? undefined : await findBackup(ctx, head, input.backup);
  const { image, generation } = backup ?? head;
  if (after && after.image !== image.name) throw interrupted(store);
  const inventory = await (backup ? loadSealed(ctx, store, "backups", image) : loadExpectedInventory(ctx, head));
  const faults: Map<number, Fault> = await structuralFaults(inventory);
  if (generation === head.generation && head.tombstones.length > 0) {
    const isTombstoned = await tombstonesOf(ctx, head);
    for (const row of inventory.rows()) {
      if (!faults.has(row) && isTombstoned(inventory.handle(row))) faults.set(row, "forgotten");
    }
  }

  const cursorAt = (row: number): CheckCursor => ({
    image: image.name,
    key: inventory.container(row).key,
    offset: inventory.number(row, FIELD.offset),
  });
  const isUnread = (row: number): boolean => {
    const { key, offset } = cursorAt(row);
    return !after || key > after.key || (key === after.key && offset > after.offset);
  };
  const unread = input.deep ? inventory.rowsWhere((row) => !faults.has(row) && isUnread(row)) : [];
  // The first call has reported these.
  if (after) faults.clear();
  const weight = (row: number): number => inventory.number(row, FIELD.documentSize) + inventory.number(row, FIELD.size);
  let left = unread.length;
  let next: CheckCursor | undefined;
  for (const run of runsOf(inKeyOrder(inventory, unread), 4 * ctx.tuning.packBytes, weight)) {
    for (const row of await findDamagedRows(ctx, inventory, [...run])) faults.set(row, "changed");
    left -= run.length;
    if (left === 0 || ctx.clock.now() < deadline) continue;
    next = cursorAt(at(run, run.length - 1));
    break;
  }
  const damage = [...faults].slice(0, MAX_LISTED).map((fault) => describe(inventory, fault));
  const objects = inventory.length - inventory.lost.size;
  return { generation, objects, read: input.deep ? objects - left : 0, damaged: faults.size, damage, next };
}

/** Verifies a store's structure and, with `deep`, as many of its bytes as one call has time for. */
export async function check(ctx: Context, store: string, input: CheckInput): Promise<CheckPage> {
  const page = await reading(ctx, store, ({ head }) => checkImage(ctx, head, input));
  return { ...page, deadCopies: input.after ? 0 : await findDeadCopies(ctx, await enter(ctx, store)) };
}
