import { useEffect, useState } from "react";
import type { Pages } from "./queries.ts";

/**
 * For a list whose server reads a bounded part in each call, so that a page can be empty and still have a next. It goes
 * on until it has found something more, and so never shows "nothing" before the end.
 */
export function usePastEmptyPages<Item>(pages: Pages<Item>): Pages<Item> {
  const { data, error, hasNextPage, isFetchingNextPage, fetchNextPage } = pages;
  const [shownBefore, setShownBefore] = useState<number>();
  const isSearching = hasNextPage && !error && (data?.length === 0 || data?.length === shownBefore);
  useEffect(() => {
    if (isSearching && !isFetchingNextPage) fetchNextPage();
  }, [data, isSearching]);
  return {
    ...pages,
    data: data?.length === 0 && hasNextPage ? undefined : data,
    isFetchingNextPage: isSearching || isFetchingNextPage,
    fetchNextPage: () => setShownBefore(data?.length),
  };
}
