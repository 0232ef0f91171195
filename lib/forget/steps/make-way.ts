import type { Context } from "../../kernel/ports/context.ts";
import { cachedDescriptor } from "../../storage/base/descriptor.ts";
import { canDeferMerge } from "../../storage/base/merge-policy.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Attempt } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { RENEWAL_POLICY, type Request } from "../requests/request.ts";
import { openRequests } from "../requests/request-table.ts";

// A store has one attempt at a time, and a large merge can take minutes. It only saves time later, so a Forget may abort
// it. The cleanup then shares the Forget's attempt and merges little, and the schedule starts the large merge again.

/** When the attempt's grace ends, if it has not been fenced. */
export const endOfGrace = ({ tuning }: Context, { deadline }: Attempt): number =>
  deadline - tuning.attemptMilliseconds + tuning.cleanupGraceMilliseconds;

/** Whether `waiting` may abort the attempt. A Forget waits for the backup that follows it, so that one may too. */
export async function mustMakeWay(ctx: Context, attempt: Attempt, waiting: Request): Promise<boolean> {
  const { store, kind, requestedBy } = waiting;
  if ((kind !== "forget" && requestedBy !== RENEWAL_POLICY) || ctx.clock.now() < endOfGrace(ctx, attempt)) return false;
  const head = await enter(ctx, store);
  if (head.attempt?.image !== attempt.image || head.phase !== "open") return false;
  const claimed = (await openRequests(ctx, store)).filter((request) => request.attempt === attempt.image);
  if (claimed.length === 0 || claimed.some((request) => request.kind !== "cleanup")) return false;
  // Where the next attempt must read or rebuild everything too, starting again would only take longer.
  if ([head, ...claimed].some(({ verify }) => verify === "all")) return false;
  const base = await unlessDamaged(cachedDescriptor(ctx, liveSite(ctx, head), head.image.descriptor));
  return base?.isPlain === true && canDeferMerge(ctx.tuning, base.runs);
}
