import { at } from "../../kernel/common/collections.ts";
import { conflict, type ForgetgateError, refused } from "../../kernel/errors/errors.ts";
import { handleWord, INDEX_KIND, indexKey } from "../../storage/base/index-keys.ts";
import { queryIndex } from "../../storage/base/index-reader.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import type { Entry } from "../../storage/catalog/entry.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { isAttributionRow } from "../../store/person-records/attribution-record.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import { withDraft } from "../planner/draft.ts";
import { NO_ROOTS } from "../requests/roots.ts";
import type { DeleteTarget } from "./targets.ts";
import { enforceDeleteLimit } from "./targets.ts";

/** A record that a delete takes. */
export type Doomed = Pick<Entry, "kind" | "name" | "nameHandle" | "handle">;

/** Whether anything outside these revisions may depend on one. A no is certain, and costs no catalog read. */
async function mayHaveDependents(image: ImageReader, revisions: readonly Doomed[]): Promise<boolean> {
  const [{ runs, isFormer }, tail] = await Promise.all([image.base.descriptor(), unlessDamaged(image.tail.indexOf())]);
  if (isFormer || !tail) return true;
  const own = new Set(revisions.map(({ handle }) => handle));
  if (revisions.some(({ handle }) => tail.dependentsOf(handle).some((other) => !own.has(other.handle)))) return true;
  const reader = new PinnedReader(image.ctx, "content");
  const queries = revisions.map(({ handle }) => ({ key: indexKey(INDEX_KIND.dependent, handleWord(handle)) }));
  const answers = await unlessDamaged(Promise.all(runs.map((run) => queryIndex(reader, run, queries))));
  return !answers || answers.flat(2).length > 0;
}

function needsRequest(what: string): ForgetgateError {
  return refused("needs_request", `This would remove ${what}, which a delete never does. Nothing was deleted.`, {
    next: "Request a Forget, which an approver reviews.",
  });
}

function namedBy({ ids, prefix }: DeleteTarget): (id: string) => boolean {
  const named = new Set(ids);
  return (id) => (prefix === undefined ? named.has(id) : id.startsWith(prefix));
}

/** Refuses what a delete may not take, and gives the rest. */
function takenBy({ inventory, claims }: Blueprint, target: DeleteTarget): Doomed[] {
  const { reach, heldBy } = at(claims, 0).effect;
  const rows = [...reach.keys()].filter((row) => !inventory.isDeleted(row));
  const data = rows.filter((row) => !isAttributionRow(inventory, row));
  if (rows.some((row) => inventory.kind(row) === "decision")) throw needsRequest("a stream that has accepted it");
  if (data.some((row) => inventory.names.startsWith(row, RESERVED_PREFIX)))
    throw needsRequest("part of a signed record");
  if (data.some((row) => heldBy(row) !== undefined)) throw needsRequest("something that a legal hold keeps");
  // A save that races with the delete can add a revision that the target names, and that is not among the roots.
  const isNamed = namedBy(target);
  const derived = data.filter((row) => !isNamed(inventory.name(row))).length;
  if (derived > 0 && !target.cascade) {
    const subject = derived === 1 ? "1 other item derives" : `${derived} other items derive`;
    throw conflict("has_dependents", `${subject} from what would be deleted. Nothing was deleted.`, {
      next: "To delete what derives from it too, give the option cascade (--cascade).",
    });
  }
  enforceDeleteLimit(data.length);
  return rows.map((row) => inventory.entry(row));
}

/** All that deleting these revisions takes. Only if something may depend on them or hold them does it need a plan. */
export async function reachOfDelete(
  image: ImageReader,
  revisions: readonly Doomed[],
  target: DeleteTarget,
): Promise<readonly Doomed[]> {
  const { ctx, head } = image;
  const [holds, isEntangled] = await Promise.all([holdsOf(ctx, head), mayHaveDependents(image, revisions)]);
  if (holds.length === 0 && !isEntangled) return revisions;
  const roots = { ...NO_ROOTS, objects: revisions.map(({ handle }) => handle) };
  return withDraft(ctx, head.store, { id: "", kind: "forget", roots }, (blueprint) => takenBy(blueprint, target));
}
