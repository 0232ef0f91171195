import pLimit from "p-limit";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { TooMuchToLoad } from "../../storage/base/load-budget.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { Blueprint } from "./blueprint.ts";
import type { Order } from "./claim.ts";
import type { LoadOptions } from "./load-store.ts";

// Each draft has an inventory of its own, read afresh so that it meets new damage. To bound a process's memory, drafts
// take turns. Those that need a large catalog whole wait in a queue of their own, where they hold up no others.

export const LIGHT_DRAFTS_AT_ONCE = 4;
/** A draft that loads more rows than this at once is heavy. */
const LIGHT_ROWS = 5000;

const queuesOf = perContext(() => ({ light: pLimit(LIGHT_DRAFTS_AT_ONCE), heavy: pLimit(1) }));

/**
 * Calls `use` with the blueprint that an order would have now, which changes nothing. `use` must not keep the
 * blueprint, and must not wait for another draft, since that may be queued behind it.
 */
export async function withDraft<T>(
  ctx: Context,
  store: string,
  order: Order,
  use: (blueprint: Blueprint) => T | Promise<T>,
  { readsOf }: Pick<LoadOptions, "readsOf"> = {},
): Promise<T> {
  const { light, heavy } = queuesOf(ctx);
  const load = (options: LoadOptions): Promise<Blueprint> =>
    readingAfresh(ctx, store, ({ head }) => Blueprint.load(ctx, head, [order], options));
  const unlessHeavy = (error: unknown): undefined => {
    if (!(error instanceof TooMuchToLoad)) throw error;
  };
  const done = await light(async () => {
    const blueprint = await load({ mostWholeRows: LIGHT_ROWS, readsOf }).catch(unlessHeavy);
    return blueprint && { result: await use(blueprint) };
  });
  return done ? done.result : heavy(async () => use(await load({ whole: true })));
}
