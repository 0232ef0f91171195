import { LATEST } from "../backup/backup-id.ts";
import type { Context } from "../core/context.ts";
import { HOUR } from "../core/time.ts";
import { readDescriptor } from "../image/descriptor.ts";
import { imageAt, imagesRoot, poolRoot } from "../image/layout.ts";
import { unlessDamaged } from "../image/load-inventory.ts";
import type { Bucket, Image, JournalEntry } from "../journal/entry.ts";
import { enter } from "../journal/gate.ts";
import { holdsOf } from "../journal/holds.ts";
import { tombstonesOf } from "../journal/tombstones.ts";
import { wasNamed } from "../journal/witness.ts";
import { livePacks, makersOf } from "../replacement/pack-pool.ts";
import { openRequests } from "../requests/request-table.ts";
import { findDeadCopies, hasRetiredBackups } from "./dead-copies.ts";
import { denial, type Finding } from "./finding.ts";

export interface Diagnosis {
  readonly store: string;
  readonly generation?: number;
  readonly findings: Finding[];
}

type Examination = (ctx: Context, head: JournalEntry) => AsyncGenerator<Finding>;

async function isReadable(ctx: Context, bucket: Bucket, store: string, { name, descriptor }: Image): Promise<boolean> {
  return (await unlessDamaged(readDescriptor(imageAt(ctx, bucket, store, name), descriptor))) !== undefined;
}

async function lacksPacks(ctx: Context, head: JournalEntry): Promise<boolean> {
  const stored = new Set((await ctx.content.list(poolRoot(head.store))).map(({ key }) => key));
  if ((await livePacks(ctx, head)).every((key) => stored.has(key))) return false;
  // A replacement may have let them go since the head was read.
  return (await enter(ctx, head.store)).image.name === head.image.name;
}

const content: Examination = async function* (ctx, head) {
  const { store, image, backups } = head;
  if (!(await isReadable(ctx, "content", store, image)) || (await lacksPacks(ctx, head))) {
    const newest = backups.at(-1);
    const from = newest && (await isReadable(ctx, "backups", store, newest.image)) ? LATEST : "BUNDLE";
    const next = `forgetgate restore ${store} --from ${from} --salvage`;
    yield {
      severity: "damaged",
      code: "content_lost",
      message: "The live image, or a pack of it, is missing or unreadable.",
      next,
    };
  }
  const { unnamed } = await makersOf(ctx, head);
  for (const name of new Set([...(await ctx.content.folders(imagesRoot(store))), ...unnamed])) {
    // A replacement may have begun since the head was read.
    if ((await wasNamed(ctx, head, name)) || (await wasNamed(ctx, await enter(ctx, store), name))) continue;
    yield {
      severity: "damaged",
      code: "unknown_image",
      message: `The journal never named image ${name}. It and its packs are neither served nor deleted.`,
      next: "If the witness was put back from an old copy, stop all use and put back the newest one.",
    };
  }
  const dead = await findDeadCopies(ctx, head);
  if (dead === 0) return;
  const message = `Dead copies are still stored: ${dead}. They are never served, and are being disposed of.`;
  yield { severity: "notice", code: "dead_copies", message };
};

const backups: Examination = async function* (ctx, head) {
  const { store } = head;
  const next = `forgetgate backup ${store}`;
  const newest = head.backups.at(-1);
  if (newest && !(await isReadable(ctx, "backups", store, newest.image))) {
    yield { severity: "damaged", code: "backup_lost", message: "The newest managed backup is unreadable.", next };
  }
  if (hasRetiredBackups(head)) {
    const message = "A managed backup from before a Forget is still stored. It goes once a newer one is made.";
    yield { severity: "notice", code: "backup_retired", message, next };
  }
  const everyHours = head.backupEveryHours;
  if (everyHours !== undefined && ctx.clock.now() - (newest?.at ?? 0) > 2 * everyHours * HOUR) {
    yield { severity: "notice", code: "backup_overdue", message: "The scheduled backup has not been made.", next };
  }
};

const requests: Examination = async function* (ctx, { store }) {
  for (const { id, blocker, status } of await openRequests(ctx, store)) {
    if (!blocker || status === "held") continue;
    const message = `Request ${id} cannot go on for now: ${blocker.code}.`;
    yield { severity: "notice", code: "request_blocked", message, next: `forgetgate request ${id}` };
  }
};

/** Says why the gate denies access, or else what needs attention. It reads no payload, and gives no id or name. */
export async function diagnose(ctx: Context, store: string): Promise<Diagnosis> {
  const findings: Finding[] = [];
  try {
    const head = await enter(ctx, store);
    await Promise.all([tombstonesOf(ctx, head), holdsOf(ctx, head)]);
    for (const examine of [content, backups, requests]) {
      for await (const finding of examine(ctx, head)) findings.push(finding);
    }
    return { store, generation: head.generation, findings };
  } catch (error) {
    return { store, findings: [...findings, denial(error)] };
  }
}
