import { LRUCache } from "lru-cache";
import { sha256 } from "../../kernel/common/digest.ts";
import { MINUTE } from "../../kernel/common/time.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { tailRoot } from "../../storage/layout.ts";

const KEPT_MILLISECONDS = MINUTE;

const listings = perContext(() => new LRUCache<string, object>({ max: 2, ttl: KEPT_MILLISECONDS, ttlAutopurge: true }));

export interface LongListing<Whole, Page> {
  /** What is listed. One name always stands for one type of `Whole`. */
  readonly name: string;
  readonly isFirstPage: boolean;
  whole(): Promise<Whole>;
  page(whole: Whole): Page | Promise<Page>;
}

/**
 * A page of a listing that takes the whole catalog to work out. The listing is kept from one page to the next while
 * the image stays as it was: its base is sealed, and its tail only gains objects.
 */
export async function pageOfListing<Whole extends object, Page extends { readonly next?: unknown }>(
  { ctx, site }: ImageReader,
  listing: LongListing<Whole, Page>,
): Promise<Page> {
  const tail = (await site.objects.list(tailRoot(site))).map(({ key }) => key);
  const key = sha256(JSON.stringify([listing.name, site.prefix, tail]));
  const kept = listing.isFirstPage ? undefined : (listings(ctx).get(key) as Whole | undefined);
  const whole = kept ?? (await listing.whole());
  const page = await listing.page(whole);
  if (page.next === undefined) listings(ctx).delete(key);
  else listings(ctx).set(key, whole);
  return page;
}
