import { DAY } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { DocumentRecord } from "../evidence/record.ts";
import { policyOf } from "./policy.ts";

/**
 * The time past which no signer's link to this document may work. In a demo store that is a day from now or, if sooner,
 * the end of the document's own day, whether or not a sweep has redacted it by then.
 */
export async function linkLimit(ctx: Context, store: string, { finishedAt, exempt }: DocumentRecord): Promise<number> {
  if (!(await policyOf(ctx, await enter(ctx, store))).demo) return Infinity;
  return DAY + Math.min(ctx.clock.now(), exempt ? Infinity : (finishedAt ?? Infinity));
}
