import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { reading } from "../access/access.ts";
import { IdScan } from "./id-scan.ts";
import type * as schemas from "./schemas.ts";

export type CountQuery = Inferred<typeof schemas.countQuery>;

export type RevisionCount = Inferred<typeof schemas.revisionCount>;

/** Counts what a listing would give. Each call covers a bounded stretch of ids, whatever the size of the store. */
export function countRevisions(ctx: Context, store: string, query: CountQuery = {}): Promise<RevisionCount> {
  const { prefix = "", contains, after } = query;
  return reading(ctx, store, async (image) => {
    const scan = new IdScan(image, query, true);
    const total = { ids: 0, revisions: 0 };
    let deleted = 0;
    for await (const { stored, shown } of scan.histories({ prefix, from: after?.id })) {
      if (after && stored[0]?.name === after.id) continue;
      if (shown.length > 0) total.ids++;
      total.revisions += shown.length;
      deleted += stored.length - shown.length;
    }
    // With a search, this number would give away what a deleted id was.
    return { ...total, deleted: prefix || contains ? undefined : deleted, next: scan.stoppedAt };
  });
}
