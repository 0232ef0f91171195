import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { settle, unwrap } from "../../kernel/common/settle.ts";
import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Deletion } from "../../storage/catalog/deletions.ts";
import { positionOf } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { writeMarker } from "../../storage/image/write-tail.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { checkedWriting } from "../../store/access/access.ts";
import { markCleanupDue, watchTail } from "../../store/access/long-tail.ts";
import type { Memo } from "../../store/access/memo.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { type Intent, intentOf, isCarriedOut } from "./intent.ts";
import type { Doomed } from "./reach.ts";
import { reachOfDelete } from "./reach.ts";
import type * as schemas from "./schemas.ts";
import type { DeleteTarget } from "./targets.ts";
import { checkTarget, findTargets } from "./targets.ts";

// A delete is a write: one marker in the tail, which hides exact revisions from every reader. The deletion pass in
// `control/cleanups.ts` removes their bytes later.

export type DeleteResult = Inferred<typeof schemas.deleteResult>;

interface Plan extends DeleteResult {
  readonly deletions: readonly Deletion[];
}

const nothingMore = ({ deleted }: DeleteResult): Plan => ({ deleted, deletions: [] });

async function planDelete(image: ImageReader, target: DeleteTarget): Promise<Plan> {
  const ids = await findTargets(image, target);
  if (ids.length === 0) return nothingMore({ deleted: 0 });
  const revisions = ids.flatMap(({ shown }) => shown);
  const taken = await reachOfDelete(image, revisions, target);
  const latest = ids.map(({ stored }) => at(stored, stored.length - 1));
  const through = new Map(latest.map((save) => [save.nameHandle, positionOf(save).savedAt]));
  const deletionOf = ([name, records]: [Handle, Doomed[]]): Deletion => ({
    name,
    revisions: records.map(({ handle }) => handle),
    through: through.get(name),
  });
  return {
    deleted: taken.filter(({ kind, name }) => kind === "revision" && !name.startsWith(RESERVED_PREFIX)).length,
    deletions: Array.from(
      groupBy(taken, ({ nameHandle }) => nameHandle),
      deletionOf,
    ),
  };
}

/** Hides the items at once, all or none. What is absent counts as deleted, and so does all of a store that is. */
export async function deleteItems(
  ctx: Context,
  store: string,
  target: DeleteTarget,
  memo?: Memo,
): Promise<DeleteResult> {
  checkTarget(target);
  let written: Intent | undefined;
  const check = async (image: ImageReader): Promise<Plan> => {
    if (written && (await isCarriedOut(image, written))) return nothingMore(written);
    const planned = await settle(planDelete(image, target));
    // Asked after the plan: if no try has landed by now, the plan has nothing that was saved after an answer.
    const earlier = await memo?.recall<Intent>();
    return earlier && (await isCarriedOut(image, earlier)) ? nothingMore(earlier) : unwrap(planned);
  };
  const write = async (image: ImageReader, lease: Lease, plan: Plan): Promise<DeleteResult> => {
    if (plan.deletions.length === 0) return plan;
    written = intentOf(plan.deleted, plan.deletions);
    // Both come first, so that no crash can leave a marker that no pass comes for, or that a repeat does not know of.
    await Promise.all([markCleanupDue(ctx, store), memo?.remember(written)]);
    image.beforeAnswer(watchTail(image, await writeMarker(image, plan.deletions, lease)));
    return plan;
  };
  const { deleted = 0 } = (await checkedWriting(ctx, store, check, write).catch(ignoring("unknown_store"))) ?? {};
  if (!written) await memo?.remember(intentOf(deleted, []));
  return { deleted };
}
