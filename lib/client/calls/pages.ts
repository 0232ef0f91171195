import { MAX_BATCH } from "../../app/api/definition/limits.ts";
import { runsOf } from "../../kernel/common/collections.ts";

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Runs a bulk operation over a list of any length, and joins the results in order. */
export async function inBatches<Item, Result>(
  items: readonly Item[],
  run: (batch: Item[]) => Promise<Result[]>,
  size: number = MAX_BATCH,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const batch of runsOf(items, size)) results.push(...(await run(batch)));
  return results;
}
