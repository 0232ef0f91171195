import type { Context } from "./context.ts";
import { perContext } from "./per-context.ts";

interface Runs {
  readonly current: Promise<unknown>;
  next?: Promise<unknown>;
}

const runsOf = perContext(() => new Map<string, Runs>());

/**
 * Runs work, or shares a run with other callers where one process runs every step. Callers that arrive while the work
 * for `key` is under way share the next run, so each gets a result that was begun after it asked. Use one key for one
 * type of result.
 */
export function sharedRun<T>(ctx: Context, key: string, work: () => Promise<T>): Promise<T> {
  if (!ctx.runsEveryStep) return work();
  const all = runsOf(ctx);
  const runs = all.get(key);
  if (!runs) {
    const current = work().finally(() => all.delete(key));
    all.set(key, { current });
    return current;
  }
  const again = (): Promise<T> => sharedRun(ctx, key, work);
  runs.next ??= runs.current.then(again, again);
  return runs.next as Promise<T>;
}
