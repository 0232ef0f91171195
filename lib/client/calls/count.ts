// Runs in browsers too.

import type { OutputOf } from "../../app/api/registry.ts";

type Stretch = OutputOf<"countRevisions">;

export type RevisionTotal = Omit<Stretch, "next">;

/** Each call counts one stretch of a store's ids. */
export async function addUpCounts(count: (after: Stretch["next"]) => Promise<Stretch>): Promise<RevisionTotal> {
  let { next, ids, revisions, deleted } = await count(undefined);
  while (next) {
    const stretch = await count(next);
    ids += stretch.ids;
    revisions += stretch.revisions;
    if (deleted !== undefined) deleted += stretch.deleted ?? 0;
    next = stretch.next;
  }
  return deleted === undefined ? { ids, revisions } : { ids, revisions, deleted };
}
