import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import type { Entry } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { stubRows } from "../../storage/catalog/stubs.ts";
import { noteIncomplete } from "../../storage/image/damage-notes.ts";
import { loadSealed } from "../../storage/image/load-inventory.ts";
import { inKeyOrder, readingDeadline, readUntil, withoutCaches } from "../../storage/image/read-bytes.ts";
import { structuralFaults } from "../../storage/image/structure.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { imageAt, type Site } from "../../storage/layout.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { liveSite, loadExpectedInventory } from "../../store/access/seen-tail.ts";
import { findBackup } from "../backups/managed.ts";
import { interrupted } from "../transfer/refusals.ts";
import { backupAndRequestFindings } from "./attention.ts";
import { restoreCommand } from "./backup-condition.ts";
import { findDeadCopies } from "./dead-copies.ts";
import type { Finding } from "./finding.ts";
import type * as schemas from "./schemas.ts";
import { surveyStore } from "./survey.ts";

const MAX_LISTED = 1000;

export const FAULTS = ["unreadable", "missing", "wrong-size", "changed", "forgotten"] as const;
type CheckFault = (typeof FAULTS)[number];

type CheckedItem = Inferred<typeof schemas.checkedItem>;

type Damage = Inferred<typeof schemas.damage>;

/** The last record that was read. Records never move within an image. */
type CheckCursor = Inferred<typeof schemas.checkCursor>;

export type CheckInput = Inferred<typeof schemas.checkInput>;

export type CheckPage = Inferred<typeof schemas.checkPage>;

/** An image, with all that can be told of it before a payload is read. */
interface ImageUnderCheck {
  readonly site: Site;
  readonly inventory: Inventory;
  readonly faults: Map<number, CheckFault>;
  readonly gone?: readonly Entry[];
  readonly findings?: Finding[];
  readonly remedy?: string;
}

async function liveSubject(ctx: Context, head: JournalEntry, isFirstPage: boolean): Promise<ImageUnderCheck> {
  const site = liveSite(ctx, head);
  if (!isFirstPage) {
    const inventory = await loadExpectedInventory(ctx, head);
    return { site, inventory, faults: await structuralFaults(inventory) };
  }
  const { backups, ...survey } = await surveyStore(ctx, head, ctx.callLimits.checkedBackupRows);
  const findings = await backupAndRequestFindings(ctx, head, backups);
  return { site, ...survey, findings, remedy: restoreCommand(head.store, backups) };
}

async function backupSubject(
  ctx: Context,
  { store }: JournalEntry,
  image: JournalEntry["image"],
): Promise<ImageUnderCheck> {
  const site = imageAt(ctx, "backups", store, image.name);
  const inventory = await loadSealed(ctx, store, "backups", image);
  const faults = await structuralFaults(inventory);
  await noteIncomplete(ctx, site, faults.size > 0);
  return { site, inventory, faults, remedy: `forgetgate backup ${store}` };
}

const itemOf = ({ kind, name, digest }: Entry): CheckedItem => ({
  kind,
  name,
  digest: kind === "lost" ? undefined : digest,
});

function describe(inventory: Inventory, [row, fault]: [number, CheckFault]): Damage {
  if (fault === "unreadable") return { fault, kind: "lost", name: inventory.name(row) };
  const entry = inventory.locate(row);
  return { fault, ...itemOf(entry), key: entry.blob ?? entry.key };
}

async function checkImage(ctx: Context, head: JournalEntry, input: CheckInput): Promise<Omit<CheckPage, "deadCopies">> {
  const { after } = input;
  const deadline = readingDeadline(ctx);
  const backup = input.backup === undefined ? undefined : await findBackup(ctx, head, input.backup);
  const { image, generation } = backup ?? head;
  if (after && after.image !== image.name) throw interrupted(head.store);
  const subject = await (backup ? backupSubject(ctx, head, image) : liveSubject(ctx, head, !after));
  const { site, inventory, faults, gone = [], findings = [], remedy } = subject;
  if (generation === head.generation && head.tombstones.length > 0) {
    const isTombstoned = await tombstonesOf(ctx, head);
    for (const row of inventory.rows()) {
      if (!faults.has(row) && !inventory.lost.has(row) && isTombstoned(inventory.handle(row)))
        faults.set(row, "forgotten");
    }
  }

  const cursorAt = (row: number): CheckCursor => ({
    image: image.name,
    key: inventory.container(row).key,
    offset: inventory.number(row, FIELD.offset),
  });
  const isUnread = (row: number): boolean => {
    if (faults.has(row) || inventory.lost.has(row)) return false;
    const { key, offset } = cursorAt(row);
    return !after || key > after.key || (key === after.key && offset > after.offset);
  };
  const unread = input.deep ? inKeyOrder(inventory, inventory.rowsWhere(isUnread)) : [];
  // The first call has reported these.
  if (after) faults.clear();
  const { count, damaged } = await readUntil(ctx, site, inventory, unread, deadline);
  for (const row of damaged) faults.set(row, "changed");
  // A backup that was disposed of meanwhile is refused as such, and not called damaged.
  if (backup && faults.size > 0) await findBackup(ctx, await enter(ctx, head.store), image.name);

  const lastRead = count < unread.length ? unread[count - 1] : undefined;
  const stubs = stubRows(inventory);
  const objects = inventory.length - inventory.lost.size;
  return {
    generation,
    objects,
    read: input.deep ? objects - (unread.length - count) : 0,
    damaged: gone.length + faults.size,
    damage: [
      ...gone.slice(0, MAX_LISTED).map((entry): Damage => ({ fault: "missing", ...itemOf(entry) })),
      ...[...faults].slice(0, MAX_LISTED).map((fault) => describe(inventory, fault)),
    ].slice(0, MAX_LISTED),
    lost: stubs.length,
    losses: stubs.slice(0, MAX_LISTED).map((row) => itemOf(inventory.entry(row))),
    findings,
    remedy,
    next: lastRead === undefined ? undefined : cursorAt(lastRead),
  };
}

/** Verifies a store's structure and, with `deep`, as many of its bytes as one call has time for. */
export async function check(ctx: Context, store: string, input: CheckInput): Promise<CheckPage> {
  const page = await readingAfresh(ctx, store, ({ head }) =>
    checkImage(input.after ? ctx : withoutCaches(ctx), head, input),
  );
  return { ...page, deadCopies: input.after ? 0 : await findDeadCopies(ctx, await enter(ctx, store)) };
}
