import pMap from "p-map";

/** `pMap` for the paths of single calls, where its queue would cost more than the few items do. */
export function mapConcurrently<Item, Result>(
  items: readonly Item[],
  map: (item: Item, index: number) => Promise<Result>,
  concurrency: number,
): Promise<Result[]> {
  return items.length <= concurrency ? Promise.all(items.map(map)) : pMap(items, map, { concurrency });
}
