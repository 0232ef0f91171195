import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { IdHistory, ImageReader } from "../../storage/image/image-reader.ts";
import { FEW_IDS } from "../../storage/image/newest-single.ts";
import { TAIL_CONCURRENCY } from "../../storage/image/tail.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { checkPrefix } from "../requests/check-prefix.ts";
import { DEFAULT_CASCADE_LIMIT } from "../requests/submit.ts";
import type * as schemas from "./schemas.ts";

export type DeleteTarget = Inferred<typeof schemas.deleteTarget>;

export function enforceDeleteLimit(count: number): void {
  if (count <= DEFAULT_CASCADE_LIMIT) return;
  throw invalid("limit", `One delete can remove at most ${DEFAULT_CASCADE_LIMIT} revisions.`, {
    next: "Delete it in parts, or request a Forget, which an approver reviews.",
  });
}

export function checkTarget({ ids, prefix }: DeleteTarget): void {
  if ((ids === undefined) === (prefix === undefined))
    throw invalid("invalid_roots", "A delete takes either ids or a prefix.");
  if (prefix !== undefined) checkPrefix(prefix);
  enforceDeleteLimit(ids?.length ?? 0);
  for (const id of ids ?? []) assertText(id, "id");
  if (ids?.some((id) => id.startsWith(RESERVED_PREFIX))) {
    throw invalid("reserved_id", `Ids under "${RESERVED_PREFIX}" are reserved for Forgetgate's own artifacts.`);
  }
}

/** The ids that the target names and that have something left to delete. */
export async function findTargets(image: ImageReader, { ids, prefix }: DeleteTarget): Promise<IdHistory[]> {
  const isLeft = ({ shown }: IdHistory): boolean => shown.length > 0 && !at(shown, 0).name.startsWith(RESERVED_PREFIX);
  if (ids && ids.length > FEW_IDS) await image.tail.listAll();
  const named =
    prefix === undefined
      ? await mapConcurrently([...new Set(ids)], (id) => image.historyOf(id), TAIL_CONCURRENCY)
      : image.histories("revision", prefix);
  const found: IdHistory[] = [];
  let count = 0;
  for await (const history of named) {
    if (!isLeft(history)) continue;
    found.push(history);
    count += history.shown.length;
    enforceDeleteLimit(count);
  }
  return found;
}
