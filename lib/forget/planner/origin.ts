import { type ForgetgateError, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { epochOf } from "../../storage/journal/tombstones.ts";
import type { Origin, Source } from "../requests/request.ts";

// A store cannot screen a copy by another store's Forgets. So it accepts a copy of another store only if that store has
// forgotten nothing since the copy was made.

export async function isOutdated(ctx: Context, { store, epoch }: Origin): Promise<boolean> {
  return epochOf(await enter(ctx, store)) !== epoch;
}

export function outdatedCopy(origin: string): ForgetgateError {
  const reason = `This is a copy of store ${origin}, which has forgotten something since. No other store takes it in.`;
  return refused("generation_retired", reason, {
    next: `Import a new copy: forgetgate backup ${origin} --to NEW. If ${origin} has lost data that this copy holds, first: forgetgate import ${origin} DIR --salvage`,
  });
}

/** The store whose copy this is, if that is another store and has forgotten something since. */
export async function outdatedOrigin(ctx: Context, source: Source | undefined): Promise<string | undefined> {
  const origin = source?.kind === "staged" ? source.origin : undefined;
  return origin && (await isOutdated(ctx, origin)) ? origin.store : undefined;
}

export async function assertOriginCurrent(ctx: Context, source: Source): Promise<void> {
  const origin = await outdatedOrigin(ctx, source);
  if (origin !== undefined) throw outdatedCopy(origin);
}
