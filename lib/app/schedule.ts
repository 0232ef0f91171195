import pMap from "p-map";
import { reviewDueStores } from "../features/attention/review.ts";
import { runDueBackups } from "../features/backups/schedule.ts";
import { tidyDueStores } from "../features/health/dead-copies.ts";
import { warnOfOverdue } from "../features/register/overdue.ts";
import { checkDaily, sweepHourly } from "../features/retention/schedule.ts";
import { runDueScrubs } from "../features/scrub/scrub.ts";
import { runDueCleanups } from "../forget/control/due-cleanups.ts";
import { runDueRenewals } from "../forget/control/renewal.ts";
import { resumeOpenRequests } from "../forget/control/resume.ts";
import type { Context } from "../kernel/ports/context.ts";

const JOBS: readonly ((ctx: Context) => Promise<unknown>)[] = [
  resumeOpenRequests,
  checkDaily,
  sweepHourly,
  warnOfOverdue,
  runDueBackups,
  runDueRenewals,
  runDueCleanups,
  tidyDueStores,
  reviewDueStores,
  // Last, since it takes whatever time it is given.
  runDueScrubs,
];

/** Runs every few minutes, and is safe to repeat. A job that fails keeps no other from running. */
export async function tick(ctx: Context): Promise<void> {
  await pMap(JOBS, (job) => job(ctx), { concurrency: 1, stopOnError: false });
}
