import type { Cursor } from "../../../workflows/cursor.ts";
import type { ExecutionStart } from "../../../workflows/steps.ts";
import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import { at } from "../../kernel/common/collections.ts";
import { invalid, notFound } from "../../kernel/errors/errors.ts";
import { assertDigest } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { assertStoreName } from "../../storage/journal/journal.ts";
import { leased } from "../../storage/journal/lease.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { noteTail } from "../../store/access/seen-tail.ts";
import { resumeRequest } from "../control/resume.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import { withDraft } from "../planner/draft.ts";
import { nothingToDo, previewOf } from "../planner/pass-result.ts";
import { storeReads } from "../planner/stored-reads.ts";
import { handStartedRun } from "../requests/hand-started.ts";
import type { Request } from "../requests/request.ts";
import { requestId } from "../requests/request-id.ts";
import { findRequest, updateRequest } from "../requests/request-table.ts";
import { NO_ROOTS } from "../requests/roots.ts";
import { recordRequest } from "../requests/submit.ts";
import { blockerOf, blockOrFail, goToStepFor, goToStepForStatus, ownedStep } from "./flow.ts";

/**
 * The requester recorded for an execution started by hand. Its input could claim to be anyone, so none is taken from
 * it.
 */
const CONSOLE = "step-functions-console";

async function ownedRequest(
  ctx: Context,
  { input, name, startedAt }: ExecutionStart,
): Promise<Pick<Cursor, "request" | "run">> {
  const { request, run: given, store, revisions } = (input ?? {}) as Record<string, unknown>;
  // The Step Functions console pre-fills an earlier execution's input, so trust `run` only if it is this execution's
  // name.
  if (typeof request === "string" && given === name) return { request, run: name };
  const run = await handStartedRun(ctx.keys, name);
  if (typeof request === "string") {
    await updateRequest(ctx, request, () => ({ run }));
    return { request, run };
  }
  if (!Array.isArray(revisions) || revisions.length === 0) {
    throw invalid("invalid_input", 'Start with {"request": ID} or {"store": NAME, "revisions": [DIGEST]}.');
  }
  assertStoreName(store);
  const handles = await handlesFor(ctx, store);
  const objects = revisions.map((digest) => {
    assertDigest(digest, "revision");
    return handles("object", digest);
  });
  // Every try of this step comes to the same id.
  const id = requestId(store, Date.parse(startedAt), await keyedHash(ctx.keys, "request", name));
  if (!(await findRequest(ctx, id))) {
    await recordRequest(ctx, store, { kind: "forget", by: CONSOLE, roots: { ...NO_ROOTS, objects } }, { id, run });
  }
  return { request: id, run };
}

/** Stores the request's preview, and moves it on to what the blueprint calls for. */
async function assess(ctx: Context, request: Request, blueprint: Blueprint): Promise<Request> {
  const { id, store } = request;
  const { head, inventory } = blueprint;
  const claim = at(blueprint.claims, 0);
  const wasForgotten = await tombstonesOf(ctx, head);
  const isKnown = (handle: string): boolean => inventory.byHandle.first(handle) !== undefined || wasForgotten(handle);
  if (request.requestedBy === CONSOLE && !claim.roots.objects.every(isKnown)) {
    const error = notFound("unknown_root", `Store ${store} does not know one of the revisions.`);
    await blockOrFail(ctx, id, blockerOf(error));
    throw error;
  }
  await leased(ctx, store, async (lease) => {
    const reads = blueprint.around?.window.reads;
    if (inventory.tailKeys.size === 0 && !reads?.hasGrown) return;
    if ((await enter(ctx, store)).image.name !== head.image.name) return;
    await noteTail(ctx, head, inventory, lease);
    await storeReads(ctx, head, id, reads, lease);
  });
  const preview = await previewOf(ctx, blueprint, claim);
  // A Forget with nothing to remove skips approval, with three exceptions. A first pass that meets only held data needs
  // one, to cover the later passes. So does one whose roots only a backup still has, since only an approved Forget
  // removes data from backups. So does one whose search has hits, which its approver may want to add.
  const needsNoApproval = async (): Promise<boolean> =>
    request.results.length > 0 ||
    (preview.counts.held === 0 && !request.search?.hits && !(await blueprint.hasRootInBackup(ctx, claim)));
  const isMoot = blueprint.isWhole && !blueprint.hasWork(claim) && (await needsNoApproval());
  return updateRequest(ctx, id, async (current) => {
    if (current.status !== "previewing" || current.roots !== request.roots) return undefined;
    if (isMoot) return { preview, ...(await nothingToDo(ctx, blueprint, claim, current)) };
    return { preview, status: blueprint.isAuthorized(claim) ? "approved" : "awaiting" };
  });
}

const previewRequest = ownedStep(async (ctx, request, cursor) => {
  if (request.status !== "previewing" || request.kind === "search") return goToStepForStatus(ctx, cursor);
  const assessed = await withDraft(ctx, request.store, request, (blueprint) => assess(ctx, request, blueprint), {
    readsOf: request.id,
  });
  if (assessed.status !== "held") return goToStepFor(ctx, cursor, assessed);
  // The holds may have changed since they were read.
  await resumeRequest(ctx, assessed);
  return goToStepForStatus(ctx, cursor);
});

/** Works out the effect of a Forget. It changes nothing in the store. */
export async function preview(ctx: Context, start: ExecutionStart): Promise<Cursor> {
  return previewRequest(ctx, {
    ...(await ownedRequest(ctx, start)),
    next: "authorize",
    wait: 0,
    rounds: 0,
    image: "",
    ranges: [],
  });
}

/** Leaves the task token where an approval, rejection or cancellation finds it. */
export async function authorize(ctx: Context, { cursor, token }: { cursor: Cursor; token: string }): Promise<void> {
  const request = await updateRequest(ctx, cursor.request, async (current) => {
    if (current.run !== cursor.run || current.status !== "awaiting" || current.token === token) return undefined;
    // Wake the earlier token before overwriting it. This may be a late repeat, and the live execution would then wait
    // for ever.
    if (current.token !== undefined) await ctx.workflow.wake(current.token);
    return { token };
  });
  if (request.status !== "awaiting" || request.token !== token) await ctx.workflow.wake(token);
}
