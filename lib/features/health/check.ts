import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { reportTrouble } from "../../storage/attention-flags.ts";
import type { IndexPart } from "../../storage/base/descriptor.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import type { Entry } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { isBlobIntact } from "../../storage/catalog/records.ts";
import { stubRows } from "../../storage/catalog/stubs.ts";
import { noteIncomplete } from "../../storage/image/damage-notes.ts";
import { notedObjects, noteObjects } from "../../storage/image/damaged-objects.ts";
import { indexPartsOf, isIndexStored, missingIndexParts } from "../../storage/image/index-faults.ts";
import { loadSealed } from "../../storage/image/load-inventory.ts";
import { inKeyOrder, readingDeadline, readUntil, withoutCaches } from "../../storage/image/read-bytes.ts";
import { noteAllRead, noteBackupRead, startOfReading } from "../../storage/image/read-dates.ts";
import { structuralFaults } from "../../storage/image/structure.ts";
import type { Image, JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import type { Bucket } from "../../storage/layout.ts";
import { imageAt, type Site } from "../../storage/layout.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { liveSite, loadExpectedInventory } from "../../store/access/seen-tail.ts";
import { findBackup } from "../backups/managed.ts";
import { interrupted } from "../transfer/refusals.ts";
import { backupAndRequestFindings } from "./attention.ts";
import { restoreCommand } from "./backup-condition.ts";
import { findDeadCopies } from "./dead-copies.ts";
import type { Finding } from "./finding.ts";
import { chainStart, extendChain } from "./reading-chain.ts";
import type * as schemas from "./schemas.ts";
import { surveyStore } from "./survey.ts";

const MAX_LISTED = 1000;
/** The offset of a cursor that is past the records, and whose key is that of an index part. */
const IN_INDEX = -1;

export const FAULTS = ["unreadable", "missing", "wrong-size", "changed", "forgotten", "mismatched"] as const;
type CheckFault = (typeof FAULTS)[number];

type CheckedItem = Inferred<typeof schemas.checkedItem>;

type Damage = Inferred<typeof schemas.damage>;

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
  await noteIncomplete(ctx, site, faults.size > 0 || !(await isIndexStored(ctx, store, "backups", image)));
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

/** Reads index parts in order until the deadline, but at least one. It notes what it finds for `doctor`. */
async function readIndexUntil(
  ctx: Context,
  store: string,
  bucket: Bucket,
  parts: readonly IndexPart[],
  deadline: number,
): Promise<Map<string, "changed" | undefined>> {
  const findings = new Map<string, "changed" | undefined>();
  for (const part of parts) {
    findings.set(part.key, (await isBlobIntact(ctx, { ...part, bucket })) ? undefined : "changed");
    if (ctx.clock.now() >= deadline) break;
  }
  if (findings.size > 0) await noteObjects(ctx, store, bucket, findings);
  return findings;
}

/** What one call finds of the index, and the last part that it read if more are left. A deep check reads it last. */
async function checkIndexParts(
  ctx: Context,
  store: string,
  { bucket, image }: { bucket: Bucket; image: Image },
  { after, readsUntil }: { after: CheckCursor | undefined; readsUntil: number | undefined },
): Promise<{ damage: Damage[]; lastRead: string | undefined }> {
  const parts = await indexPartsOf(ctx, store, bucket, image);
  const faulty = new Map<string, CheckFault>(await missingIndexParts(ctx, bucket, parts));
  // Only a scrub compares an index with its catalog. A part that it has found wrong still matches its digest.
  const noted = await notedObjects(ctx, store, bucket);
  for (const { key } of parts) if (noted.get(key) === "mismatched" && !faulty.has(key)) faulty.set(key, "mismatched");
  const unread = parts.filter(({ key }) => !faulty.has(key) && (after?.offset !== IN_INDEX || key > after.key));
  const read = await readIndexUntil(ctx, store, bucket, readsUntil === undefined ? [] : unread, readsUntil ?? 0);
  return {
    damage: [...(after ? [] : faulty), ...read].flatMap(([key, fault]) =>
      fault ? { fault, kind: "index", name: key, key } : [],
    ),
    lastRead: read.size < unread.length ? [...read.keys()].at(-1) : undefined,
  };
}

async function checkImage(ctx: Context, head: JournalEntry, input: CheckInput): Promise<Omit<CheckPage, "deadCopies">> {
  const { after } = input;
  const deadline = readingDeadline(ctx);
  const backup = input.backup === undefined ? undefined : await findBackup(ctx, head, input.backup);
  const { image, generation } = backup ?? head;
  if (after && after.image !== image.name) throw interrupted(head.store);
  const bucket = backup ? "backups" : "content";
  const startedAt = input.deep && !after ? await startOfReading(ctx, head, bucket) : undefined;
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
    if (faults.has(row) || inventory.lost.has(row) || after?.offset === IN_INDEX) return false;
    const { key, offset } = cursorAt(row);
    return !after || key > after.key || (key === after.key && offset > after.offset);
  };
  const unread = input.deep ? inKeyOrder(inventory, inventory.rowsWhere(isUnread)) : [];
  const wasWhole = faults.size + gone.length === 0;
  // The first call has reported these.
  if (after) faults.clear();
  const { count, damaged } = await readUntil(ctx, site, inventory, unread, deadline);
  for (const row of damaged) faults.set(row, "changed");
  const lastRead = count < unread.length ? unread[count - 1] : undefined;
  const readsUntil = input.deep && lastRead === undefined ? deadline : undefined;
  const index = await checkIndexParts(ctx, head.store, { bucket, image }, { after, readsUntil });
  // A backup that was disposed of meanwhile is refused as such, and not called damaged.
  if (backup && faults.size + index.damage.length > 0) await findBackup(ctx, await enter(ctx, head.store), image.name);

  const inIndex =
    index.lastRead === undefined ? undefined : { image: image.name, key: index.lastRead, offset: IN_INDEX };
  const next = lastRead === undefined ? inIndex : cursorAt(lastRead);
  const isSound = wasWhole && faults.size + index.damage.length === 0;
  const since = input.deep && isSound ? (startedAt ?? (await chainStart(ctx, site, after))) : undefined;
  if (since !== undefined && next) await extendChain(ctx, site, { since, next });
  else if (since !== undefined) {
    await (backup ? noteBackupRead(ctx, head.store, image, since) : noteAllRead(ctx, head.store, bucket, since));
  }

  const stubs = stubRows(inventory);
  const objects = inventory.length - inventory.lost.size;
  return {
    generation,
    objects,
    read: input.deep ? objects - (unread.length - count) : 0,
    damaged: gone.length + faults.size + index.damage.length,
    damage: [
      ...gone.slice(0, MAX_LISTED).map((entry): Damage => ({ fault: "missing", ...itemOf(entry) })),
      ...[...faults].slice(0, MAX_LISTED).map((fault) => describe(inventory, fault)),
      ...index.damage,
    ].slice(0, MAX_LISTED),
    lost: stubs.length,
    losses: stubs.slice(0, MAX_LISTED).map((row) => itemOf(inventory.entry(row))),
    findings,
    remedy,
    next,
  };
}

/** Verifies a store's structure and, with `deep`, as many of its bytes as one call has time for. */
export async function check(ctx: Context, store: string, input: CheckInput): Promise<CheckPage> {
  const page = await readingAfresh(ctx, store, ({ head }) =>
    checkImage(input.after ? ctx : withoutCaches(ctx), head, input),
  );
  if (page.damaged + page.lost > 0) await reportTrouble(ctx, store);
  return { ...page, deadCopies: input.after ? 0 : await findDeadCopies(ctx, await enter(ctx, store)) };
}
