import type { Request } from "../../forget/requests/request.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { mentionsOf } from "./handle-index.ts";
import { registeredPeopleOf } from "./outcomes.ts";

/** Whether a Forget has taken the person who made an access request, by whichever identifier or root. */
export async function isAskerErased(ctx: Context, { store, register }: Request): Promise<boolean> {
  if (!register?.askers?.length) return false;
  return register.askers.every(await tombstonesOf(ctx, await enter(ctx, store)));
}

/** Whether a Forget that keeps nothing back has barred the identifier in an access request, known to the store or not. */
export async function namesAsker(ctx: Context, forget: Request, access: Request): Promise<boolean> {
  if (forget.kind !== "forget" || forget.results.at(-1)?.counts.held) return false;
  const named = [
    ...(await registeredPeopleOf(ctx, access)).map(({ handle }) => handle),
    ...(access.register?.askers ?? []),
  ];
  const mentions = await Promise.all(named.map((handle) => mentionsOf(ctx, access.store, handle)));
  return mentions.flat().some(({ request }) => request === forget.id);
}
