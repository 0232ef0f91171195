import { allPages } from "../../kernel/common/all-pages.ts";
import type { Page } from "../../store/reads/list.ts";
import type { RecordQuery } from "../evidence/listing.ts";

/** A caller that stops early should not have read much more than it saw. */
const RECORDS_PER_PAGE = { first: 100, later: 2000 };

/** Every record of a listing that still has its personal part. */
export function unredacted<Item>(list: (query: RecordQuery) => Promise<Page<Item, string>>): AsyncGenerator<Item> {
  return allPages((after?: string) =>
    list({ after, limit: after ? RECORDS_PER_PAGE.later : RECORDS_PER_PAGE.first, unredacted: true }),
  );
}
