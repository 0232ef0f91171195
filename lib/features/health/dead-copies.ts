import pMap from "p-map";
import { runQuickCleanups } from "../../forget/control/due-cleanups.ts";
import { requestRenewal, runDueRenewals } from "../../forget/control/renewal.ts";
import { deadSites, spentStagings } from "../../forget/disposal/purge.ts";
import { reconcileRequests } from "../../forget/requests/reconcile.ts";
import { isActive, type Request } from "../../forget/requests/request.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { requestDisposal } from "../../forget/requests/submit.ts";
import { DAY } from "../../kernel/common/time.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { isReadWhole } from "../../storage/base/merge-policy.ts";
import { markDue, runDue } from "../../storage/due-index.ts";
import { recentlyLetGo, straysInPool } from "../../storage/image/pool.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { isOutdatedBackup } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { DEAD_COPIES_JOB, findHead, recentStores } from "../../storage/journal/journal.ts";
import type { Bucket } from "../../storage/layout.ts";
import { poolRoot } from "../../storage/layout.ts";
import { markCleanupDue } from "../../store/access/long-tail.ts";
import { listStores } from "../../store/access/stores.ts";
import { remindOfBackups } from "../backups/schedule.ts";
import { notedRequests } from "../register/notes.ts";
import { remindOfScrub } from "../scrub/scrub.ts";
import { remindOfReview } from "./damage-record.ts";

const NEXT_PASS = { partition: PARTITIONS.schedule, key: "next-dead-copies-pass" };

async function hasStrays(ctx: Context, head: JournalEntry, bucket: Bucket): Promise<boolean> {
  const [isStray, stored] = await Promise.all([
    straysInPool(ctx, head, bucket),
    ctx[bucket].list(poolRoot(head.store)),
  ]);
  return stored.map(({ key }) => key).some(isStray ?? (await recentlyLetGo(ctx, head, bucket)));
}

/** A search deletes only its own files. */
const disposesOfAll = (request: Request): boolean => isActive(request) && request.kind !== "search";

/** Counts what is dead and still stored, such as an image that someone has put back. Its disposal is then under way. */
export async function findDeadCopies(ctx: Context, head: JournalEntry, { looksInPools = true } = {}): Promise<number> {
  const { store } = head;
  const [images, stagings, strays, notes] = await Promise.all([
    deadSites(ctx, head),
    spentStagings(ctx, head, undefined),
    pMap(looksInPools ? (["content", "backups"] as const) : [], (bucket) => hasStrays(ctx, head, bucket)),
    notedRequests(ctx, store),
  ]);
  // Dead objects in a pool mostly come with a dead image, and then are the same copy.
  const copies = stagings.length + notes.ended.length + (images.length || Number(strays.includes(true)));
  // Every request that is at work ends by disposing of all this, but for strays in a large store.
  const isLeftToUs =
    (strays.includes(true) && !isReadWhole(ctx, head) && !head.attempt && head.dead.length === 0) ||
    (copies > 0 && !(await openRequests(ctx, store)).some(disposesOfAll));
  if (isLeftToUs) await requestDisposal(ctx, store);
  return copies;
}

/** The scheduled work that must not wait for a server, in these stores or in all. */
export async function runDueChores(ctx: Context, stores?: readonly string[]): Promise<void> {
  for (const job of [runDueRenewals, runQuickCleanups])
    await job(ctx, stores).catch((error: unknown) => ctx.log("tidy_failed", { code: codeOf(error) }));
}

/** Does what is due in the stores that this process has used. A process with no schedule calls it before closing. */
export async function tidyRecentStores(ctx: Context): Promise<void> {
  const stores = [...recentStores(ctx).keys()];
  for (const store of stores) {
    await enter(ctx, store)
      .then((head) => findDeadCopies(ctx, head, { looksInPools: isReadWhole(ctx, head) }))
      .catch((error: unknown) => ctx.log("tidy_failed", { store, code: codeOf(error) }));
  }
  if (stores.length > 0) await runDueChores(ctx, stores);
}

export const hasRetiredBackups = (head: JournalEntry): boolean =>
  head.backups.some((backup) => isOutdatedBackup(head, backup));

/** Gives every store one visit a day, spread over that day. */
async function planDailyPass(ctx: Context): Promise<void> {
  const now = ctx.clock.now();
  if (now < Number((await ctx.work.get(NEXT_PASS.partition, NEXT_PASS.key)) ?? 0)) return;
  const stores = await listStores(ctx);
  const mark = (store: string, index: number): Promise<void> =>
    markDue(ctx, DEAD_COPIES_JOB, store, now + (index / stores.length) * DAY);
  await pMap(stores, mark, { concurrency: 16 });
  await ctx.work.put({ ...NEXT_PASS, value: String(now + DAY) });
}

export async function tidyDueStores(ctx: Context): Promise<void> {
  await planDailyPass(ctx);
  await runDue(ctx, DEAD_COPIES_JOB, async (store) => {
    await remindOfReview(ctx, store);
    const head = await findHead(ctx, store);
    if (!head) return undefined;
    await reconcileRequests(ctx, store);
    await remindOfBackups(ctx, head);
    await markCleanupDue(ctx, store);
    await remindOfScrub(ctx, store);
    // A Forget renews the backups itself, unless its request was lost with the work table.
    if (hasRetiredBackups(head)) await requestRenewal(ctx, store);
    await findDeadCopies(ctx, head);
    return undefined;
  });
}
