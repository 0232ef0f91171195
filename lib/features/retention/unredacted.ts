import { allPages } from "../../kernel/common/all-pages.ts";
import type { Page } from "../../store/reads/list.ts";
import type { RecordQuery } from "../evidence/listing.ts";

const RECORDS_PER_PAGE = 2000;

/** Every record of a listing that still has its personal part. */
export function unredacted<Item>(list: (query: RecordQuery) => Promise<Page<Item, string>>): AsyncGenerator<Item> {
  return allPages((after?: string) => list({ after, limit: RECORDS_PER_PAGE, unredacted: true }));
}
