import { DAY } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Outlook, outlookOf } from "./outlook.ts";
import { policyOf } from "./policy.ts";
import { surveyRetention } from "./survey.ts";

/** What a sweep would find in so many days, if nothing changed meanwhile. */
export async function upcoming(ctx: Context, store: string, days: number): Promise<Outlook> {
  const policy = await policyOf(ctx, await enter(ctx, store));
  return outlookOf(await surveyRetention(ctx, store, policy, ctx.clock.now() + days * DAY));
}
