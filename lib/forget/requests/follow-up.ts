import type { Context } from "../../kernel/ports/context.ts";
import { type Handle, HandleSet } from "../../storage/journal/handles.ts";
import { pinJson, pinnedJson } from "../../storage/journal/pins.ts";
import type { FollowUp, Request } from "./request.ts";
import { newRequestId, newRun } from "./request-id.ts";
import { findRequest, openRequests } from "./request-table.ts";
import { NO_ROOTS, type StoredRoots } from "./roots.ts";
import { recordRequest } from "./submit.ts";

// A restore can show that a finished Forget reaches data which its approver never saw, or which a hold keeps. That
// data stays, and a new request puts it before an approver.

const FILER = "policy:restore";

/** An earlier restore may have asked for the same already. Naming `people` again bars all their identifiers. */
export async function followUpFor(
  ctx: Context,
  store: string,
  lingering: readonly Handle[],
  people: readonly Handle[],
): Promise<FollowUp> {
  const subjects = people.length > 0 ? [...HandleSet.of(people)] : undefined;
  const roots = await pinJson(ctx, store, { ...NO_ROOTS, objects: [...HandleSet.of(lingering)], subjects });
  const open = (await openRequests(ctx, store)).find((request) => request.roots === roots);
  return { roots, request: open?.id ?? newRequestId(ctx, store) };
}

/** A repeat changes nothing. */
export async function fileFollowUp(ctx: Context, { store, results }: Request): Promise<void> {
  const followUp = results.at(-1)?.followUp;
  if (!followUp || (await findRequest(ctx, followUp.request))) return;
  const roots = await pinnedJson<StoredRoots>(ctx, store, followUp.roots);
  const names = { id: followUp.request, run: newRun(ctx, followUp.request) };
  await recordRequest(ctx, store, { kind: "forget", by: FILER, roots }, names);
  await ctx.workflow.start(names.id, names.run);
}
