import { at } from "../../kernel/common/collections.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { peek, remember } from "../catalog/cache.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import { BloomFilter } from "./bloom-filter.ts";
import type { IndexPart, Run } from "./descriptor.ts";
import { verifiedBytes } from "./descriptor.ts";
import { collectValues, IndexHead } from "./index-part.ts";
import type { PinnedReader } from "./pinned-reader.ts";

/** Blocks this close to each other are fetched in one request. */
const NEARBY_BLOCKS = 12;

export interface IndexQuery {
  readonly key: number;
  /** Asks for every key from `key` up to this one. */
  readonly through?: number | undefined;
  /** The asker has one of the rows from this run already, and wants an answer only if there may be more. */
  readonly hasOne?: boolean | undefined;
}

function readHead(reader: PinnedReader, part: IndexPart): Promise<IndexHead> {
  const { offset, length: size, sha256 } = part.head;
  return reader.read({ key: part.key, offset, size, sha256 }, (bytes) => new IndexHead(part, bytes));
}

async function readIndexBlocks(
  reader: PinnedReader,
  { key }: IndexPart,
  head: IndexHead,
  numbers: ReadonlySet<number>,
): Promise<Map<number, Buffer>> {
  const { ctx, bucket } = reader;
  const blocks = new Map<number, Buffer>();
  const requests: number[][] = [];
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const known = peek<Buffer>(ctx, reader.cacheKey(key, head.rangeOf(number).offset));
    if (known) blocks.set(number, known);
    else if (number - (requests.at(-1)?.at(-1) ?? -Infinity) <= NEARBY_BLOCKS) requests.at(-1)?.push(number);
    else requests.push([number]);
  }
  const fetch = async (nearby: number[]): Promise<void> => {
    const { offset: start } = head.rangeOf(at(nearby, 0));
    const last = head.rangeOf(at(nearby, nearby.length - 1));
    const bytes = await ctx[bucket].get(key, { offset: start, length: last.offset + last.length - start });
    for (const number of nearby) {
      const { offset, length, sha256 } = head.rangeOf(number);
      // A copy, so that the cache does not keep the gaps alive.
      const value = Buffer.from(verifiedBytes(key, bytes?.subarray(offset - start, offset - start + length), sha256));
      blocks.set(number, remember(ctx, reader.cacheKey(key, offset), { value, bytes: length }));
    }
  };
  await mapConcurrently(requests, fetch, 32);
  return blocks;
}

/** For each query, the values that a run's index has. A key that the filter rules out costs no read. */
export async function queryIndex(
  reader: PinnedReader,
  { index }: Run,
  queries: readonly IndexQuery[],
): Promise<number[][]> {
  const answers = queries.map((): number[] => []);
  const queryPart = async (part: IndexPart): Promise<void> => {
    const inPart = [...queries.entries()].filter(
      ([, { key, through = key }]) => through >= part.first && key <= part.last,
    );
    if (inPart.length === 0) return;
    const head = await readHead(reader, part);
    const mayMatch = ({ key, through, hasOne }: IndexQuery): boolean => {
      // A key at the edge of a part can have more entries in the next.
      if (through !== undefined || key === part.first || key === part.last) return true;
      return head.filter.has(key) && (!hasOne || head.filter.has(BloomFilter.repeated(key)));
    };
    const asked = inPart
      .filter(([, query]) => mayMatch(query))
      .map(([place, { key, through = key }]) => ({ place, key, through, numbers: head.blocksFor(key, through) }));
    const blocks = await readIndexBlocks(reader, part, head, new Set(asked.flatMap(({ numbers }) => numbers)));
    for (const { place, key, through, numbers } of asked) {
      for (const number of numbers) collectValues(blocks.get(number) as Buffer, key, through, at(answers, place));
    }
  };
  await mapConcurrently(index, queryPart, 32);
  return answers;
}

/** False only if the run certainly has no entry under this key. It reads no more than the filter. */
export async function mayHaveKey(reader: PinnedReader, { index }: Run, key: number): Promise<boolean> {
  const part = index.find(({ first, last }) => first <= key && key <= last);
  return part !== undefined && ((await unlessDamaged(readHead(reader, part)))?.filter.has(key) ?? true);
}
