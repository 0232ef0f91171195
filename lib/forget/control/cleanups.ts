import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import { isReadWhole } from "../../storage/base/merge-policy.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { batchesRoot, isMarkerKey } from "../../storage/image/batch-keys.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { loadLive } from "../../storage/image/load-inventory.ts";
import { awaitingRemoval } from "../../storage/journal/deletes.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { stagingRoot } from "../../storage/layout.ts";
import { readingAfresh } from "../../store/access/access.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import { withDraft } from "../planner/draft.ts";
import type { Request } from "../requests/request.ts";
import { DELETION_POLICY, isDeletionPass } from "../requests/request.ts";
import { openRequests } from "../requests/request-table.ts";
import type { StoredRoots } from "../requests/roots.ts";
import { NO_ROOTS } from "../requests/roots.ts";
import type { Submission } from "../requests/submit.ts";
import { recordRequest } from "../requests/submit.ts";

// A cleanup packs the tail. If anything has been deleted, a *deletion pass* goes with it: one Forget, approved by a
// policy, that removes the bytes of all the deleted items. The two usually share one replacement.

/** Each cleanup copies the list of what awaits a pass into the witness, so that list must stay short. */
const DELETED_PER_EARLY_PASS = 10_000;

type CleanupTerms = Pick<Submission, "verify" | "isQuick">;

/** What a pass would name, and whether any of it has been deleted since the last replacement. */
export async function deletedItems(image: ImageReader): Promise<{ handles: Handle[]; hasMarkers: boolean }> {
  const { ctx, head, site } = image;
  const earlier = await awaitingRemoval(ctx, head);
  const hasMarkers = (await site.objects.list(batchesRoot(site))).some(({ key }) => isMarkerKey(key));
  if (!hasMarkers) return { handles: [...earlier], hasMarkers };
  // Damage must not hide the deletes that can be read: the pass then reports it as its obstacle.
  const tail = (await unlessDamaged(image.tail.indexOf("revision"))) ?? (await loadLive(ctx, head)).tail;
  return { handles: [...new Set([...earlier, ...tail.deleted()])], hasMarkers };
}

const isWaitingPass = (request: Request): boolean =>
  isDeletionPass(request) && ["approved", "running", "blocked"].includes(request.status);

/** Records a pass without starting it, unless it would have nothing new to do or to report. */
async function recordPass(ctx: Context, store: string, { verify }: CleanupTerms): Promise<Request | undefined> {
  const { handles, hasMarkers } = await readingAfresh(ctx, store, deletedItems);
  if (handles.length === 0) return undefined;
  const roots: StoredRoots = { ...NO_ROOTS, objects: handles, cause: "deleted" };
  const removesSome = (blueprint: Blueprint): boolean => blueprint.hasWork(at(blueprint.claims, 0));
  if (!hasMarkers && !(await withDraft(ctx, store, { id: "", kind: "forget", roots }, removesSome))) return undefined;
  return recordRequest(ctx, store, { kind: "forget", by: DELETION_POLICY, roots, verify, standing: {} });
}

async function start(ctx: Context, requests: readonly (Request | undefined)[]): Promise<void> {
  for (const request of requests) if (request) await ctx.workflow.start(request.id, request.run);
}

/** A cleanup that someone has asked for. It ends only when the bytes of what was deleted before it are gone. */
export async function requestCleanup(
  ctx: Context,
  store: string,
  by: string,
  verify?: Request["verify"],
): Promise<Request> {
  const pass = await recordPass(ctx, store, { verify });
  const lastPass = pass ?? (await openRequests(ctx, store)).findLast(isDeletionPass);
  const cleanup = await recordRequest(ctx, store, { kind: "cleanup", by, verify, deletionPass: lastPass?.id });
  await start(ctx, [cleanup, pass]);
  return cleanup;
}

/** Starts a deletion pass if one is needed and none is waiting. */
export async function startDeletionPass(ctx: Context, store: string): Promise<void> {
  if (!(await openRequests(ctx, store)).some(isWaitingPass)) await start(ctx, [await recordPass(ctx, store, {})]);
}

/** A cleanup that a policy starts. It joins one that is on its way. */
export function startCleanup(
  ctx: Context,
  store: string,
  by: string,
  { skipsPass = false, ...terms }: CleanupTerms & { readonly skipsPass?: boolean } = {},
): Promise<void> {
  return sharedRun(ctx, `start-cleanup/${store}/${terms.isQuick}/${skipsPass}`, async () => {
    const open = await openRequests(ctx, store);
    const isUnderWay = open.some(({ kind, status }) => kind === "cleanup" && ["approved", "running"].includes(status));
    const pass = skipsPass || open.some(isWaitingPass) ? undefined : await recordPass(ctx, store, terms);
    await start(ctx, [
      isUnderWay ? undefined : await recordRequest(ctx, store, { kind: "cleanup", by, ...terms }),
      pass,
    ]);
  });
}

/**
 * A busy store has a long tail every few seconds, so the pass waits until it is due in two cases. During an upload for an
 * import or a restore, since it disposes of that, which may hold a deleted item. And in a large store until much has been
 * deleted, since it rewrites a pack for almost every item.
 */
export async function cleanUpLongTail(ctx: Context, store: string): Promise<void> {
  const [uploads, head] = await Promise.all([ctx.content.folders(stagingRoot(store)), enter(ctx, store)]);
  const isTooSoon = !isReadWhole(ctx, head) && (await awaitingRemoval(ctx, head)).size < DELETED_PER_EARLY_PASS;
  await startCleanup(ctx, store, "policy:long-tail", { skipsPass: uploads.length > 0 || isTooSoon });
}
