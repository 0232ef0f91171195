import { runDueChores, tidyRecentStores } from "../../features/health/dead-copies.ts";
import { resumeOpenRequests } from "../../forget/control/resume.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";

/** A deletion pass is due at most 40 minutes after a delete, so this keeps it within the hour. */
const INTERVAL_MILLISECONDS = 5 * MINUTE;

/**
 * An application that owns a folder has no schedule, and keeps every command out. So it does the work that must not wait
 * for a server: now and then while it lives, and once if it ends without closing. Neither keeps an idle process alive.
 * The result stops that, and waits for what is under way.
 */
export function startUpkeep(ctx: Context): () => Promise<void> {
  let running = Promise.resolve();
  const run = (work: () => Promise<void>): void => {
    running = running.then(work).catch((error: unknown) => ctx.log("tidy_failed", { code: codeOf(error) }));
  };
  const whileAlive = (): void => run(() => resumeOpenRequests(ctx).then(() => runDueChores(ctx)));
  const atExit = (): void => run(() => tidyRecentStores(ctx));
  const timer = setInterval(whileAlive, INTERVAL_MILLISECONDS).unref();
  process.once("beforeExit", atExit);
  return () => {
    clearInterval(timer);
    process.off("beforeExit", atExit);
    return running;
  };
}
