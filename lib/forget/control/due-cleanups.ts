import { MINUTE } from "../../kernel/common/time.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { cachedDescriptor, type Descriptor } from "../../storage/base/descriptor.ts";
import { firstQuickRun, hasTooManyRuns, needsMerging } from "../../storage/base/merge-policy.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { markDue, runDue } from "../../storage/due-index.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { isAbandoned } from "../../storage/journal/gate.ts";
import { findHead } from "../../storage/journal/journal.ts";
import { tailRoot } from "../../storage/layout.ts";
import { CLEANUP_JOB, markCleanupDue } from "../../store/access/long-tail.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import type { Request } from "../requests/request.ts";
import { submitOnce } from "../requests/submit.ts";
import { startCleanup, startDeletionPass } from "./cleanups.ts";

// Cleanups that start by themselves, to pack recent writes or to merge runs. A cleanup never asks for another, so one
// that fails or changes nothing cannot start a loop.

const RETRY_MILLISECONDS = 5 * MINUTE;

function liveDescriptor(ctx: Context, head: JournalEntry): Promise<Descriptor | undefined> {
  return unlessDamaged(cachedDescriptor(ctx, liveSite(ctx, head), head.image.descriptor));
}

/** Whether its runs need merging, or it has an earlier format. */
async function needsRebuilding(ctx: Context, head: JournalEntry): Promise<boolean> {
  const base = await liveDescriptor(ctx, head);
  if (!base || base.runs.length === 0) return false;
  return base.isFormer || needsMerging(ctx.tuning, base);
}

async function cleanUpIfDue(
  ctx: Context,
  store: string,
  { isQuick }: Pick<Request, "isQuick">,
): Promise<number | undefined> {
  const head = await findHead(ctx, store);
  if (!head) return undefined;
  // An attempt under way may have been planned before the write, which would then stay in the tail.
  if (head.attempt && !isAbandoned(ctx, head.attempt)) {
    await startDeletionPass(ctx, store);
    return ctx.clock.now() + RETRY_MILLISECONDS;
  }
  if ((await ctx.content.list(tailRoot(liveSite(ctx, head)))).length > 0) {
    await startCleanup(ctx, store, "policy:recent-writes", { isQuick });
    return undefined;
  }
  if (head.deleted) await startDeletionPass(ctx, store);
  if (!isQuick && (await needsRebuilding(ctx, head))) await submitOnce(ctx, store, "cleanup", "policy:merge");
  return undefined;
}

/** For the schedule. */
export function runDueCleanups(ctx: Context): Promise<void> {
  return runDue(ctx, CLEANUP_JOB, (store) => cleanUpIfDue(ctx, store, {}));
}

/** For a process with no schedule, which waits for them when it closes. It only packs recent writes. */
export function runQuickCleanups(ctx: Context, stores?: readonly string[]): Promise<void> {
  return runDue(ctx, CLEANUP_JOB, (store) => cleanUpIfDue(ctx, store, { isQuick: true }), stores);
}

async function askForMerge(ctx: Context, head: JournalEntry): Promise<void> {
  const { tuning } = ctx;
  const { store } = head;
  const base = await liveDescriptor(ctx, head);
  if (!base || !needsMerging(tuning, base)) return;
  if (hasTooManyRuns(tuning, base.runs.slice(firstQuickRun(tuning, base.runs)))) {
    await submitOnce(ctx, store, "cleanup", "policy:merge", { isQuick: true });
  } else if (hasTooManyRuns(tuning, base.runs)) await markDue(ctx, CLEANUP_JOB, store, ctx.clock.now());
  else await markCleanupDue(ctx, store);
}

/** Call when a request has taken effect. A small merge starts at once, and a large one is left to the schedule. */
export async function mergeAfter(ctx: Context, { store, kind, results }: Request, head: JournalEntry): Promise<void> {
  if (kind === "cleanup" || kind === "backup" || !results.at(-1)?.verified) return;
  // Merging only saves time, so it must not hold the request up. The daily pass asks again.
  await askForMerge(ctx, head).catch((error: unknown) => ctx.log("merge_check_failed", { store, code: codeOf(error) }));
}
