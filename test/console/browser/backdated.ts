import type { Context } from "../../../lib/kernel/ports/context.ts";

/** Does some work with the server's clock set back. A second context would miss the server's index of recent writes. */
export async function backdated<T>(ctx: Context, milliseconds: number, work: () => Promise<T>): Promise<T> {
  const { clock } = ctx;
  Object.assign(ctx, { clock: { ...clock, now: () => clock.now() - milliseconds } });
  return work().finally(() => Object.assign(ctx, { clock }));
}
