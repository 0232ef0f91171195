import { setMaxListeners } from "node:events";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";

/** Called before each write: throws once the deadline has passed, and gives the signal that ends the write at it. */
export type Lease = () => AbortSignal;

const EXPIRED = failed("write_expired", "The write outlasted its deadline. Try again.");

const underWay = perContext(() => new Map<Promise<unknown>, string>());

/**
 * Runs work that writes into an image, under a deadline. Pass the gate inside `work`, so that the deadline starts
 * first. A paused writer could otherwise put bytes into an image after its disposal. Disposal waits for this deadline,
 * or for the work itself if that runs in the same process.
 */
export async function leased<T>(ctx: Context, store: string, work: (lease: Lease) => Promise<T>): Promise<T> {
  const { writeMilliseconds } = ctx.tuning;
  const deadline = ctx.clock.now() + writeMilliseconds;
  const controller = new AbortController();
  // Every write under way listens, and a step has dozens.
  setMaxListeners(0, controller.signal);
  const expire = (): void => controller.abort(EXPIRED);
  const timer = setTimeout(expire, writeMilliseconds).unref();
  const running = work(() => {
    if (ctx.clock.now() >= deadline) expire();
    controller.signal.throwIfAborted();
    return controller.signal;
  });
  underWay(ctx).set(running, store);
  try {
    return await running;
  } finally {
    // Concurrent branches can outlive work that failed. Nobody waits for those, so their writes must end here.
    expire();
    clearTimeout(timer);
    underWay(ctx).delete(running);
  }
}

/** Waits for the writes that this process has under way in a store. */
export async function drainWrites(ctx: Context, store: string): Promise<void> {
  await Promise.allSettled([...underWay(ctx)].flatMap(([work, owner]) => (owner === store ? [work] : [])));
}
