import { at, partitionPoint } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { damaged } from "../catalog/entry.ts";
import type { Pack } from "../catalog/inventory.ts";
import type { Handles } from "../journal/handles.ts";
import type { Run, TableSpan } from "./descriptor.ts";
import type { PinnedReader } from "./pinned-reader.ts";
import type { TreeShape } from "./span-tree.ts";
import { findLeaves } from "./span-tree.ts";

// Each run has a table of its packs and large payloads. A row gives its pack's number and the offset that its record
// had when the pack was made. A Forget cuts records out of a pack, and the table notes the holes, so no survivor's row changes.

/** In order, for each hole: the original offset at which it ends, and the bytes cut out up to there. */
export type Holes = readonly (readonly [end: number, cut: number])[];

export type ByteSpan = readonly [start: number, end: number];

export const packId = (pack: number): string => `pack-${String(pack).padStart(8, "0")}`;
export const payloadId = (handles: Handles, content: Digest): string => `payload-${handles("content", content)}`;
export const isPackId = (id: string): boolean => id.startsWith("pack-");

export const packOf = ({ size, sha256 }: Pack): Pack => ({ size, sha256 });

export const TABLE_SHAPE: TreeShape<TableSpan, string> = {
  positionOf: ({ id }) => id,
  summarize: (children) => ({ id: at(children, 0).id }),
};

/** Where a record with this original offset lies now. */
export function currentOffset(holes: Holes | undefined, offset: number): number {
  if (!holes) return offset;
  return offset - (holes[partitionPoint(holes.length, (index) => at(holes, index)[0] <= offset) - 1]?.[1] ?? 0);
}

/** Takes records out of a pack, by their original offsets. Gives its new holes, and the spans of it that stay. */
export function cutOut(
  { holes = [], size }: TableSpan,
  records: readonly ByteSpan[],
): { holes: Holes; spans: ByteSpan[] } {
  const byStart = (a: ByteSpan, b: ByteSpan): number => a[0] - b[0];
  const spans: ByteSpan[] = [];
  let keptFrom = 0;
  for (const [start, end] of records.toSorted(byStart)) {
    const offset = currentOffset(holes, start);
    if (offset > keptFrom) spans.push([keptFrom, offset]);
    keptFrom = offset + end - start;
  }
  if (keptFrom < size) spans.push([keptFrom, size]);

  const earlier = holes.map(([end, cut], index): ByteSpan => [end - cut + (holes[index - 1]?.[1] ?? 0), end]);
  const joined: [end: number, cut: number][] = [];
  let cut = 0;
  for (const [start, end] of [...earlier, ...records].sort(byStart)) {
    cut += end - start;
    if (joined.at(-1)?.[0] === start) joined.pop();
    joined.push([end, cut]);
  }
  return { holes: joined, spans };
}

export const notInTable = ({ name }: Run, id: string): Error => damaged(`${id} of run ${name}`, "is not in its table");

/** Looks up these ids in a run's table, and gives a function that answers for each. */
export async function findInTable(
  reader: PinnedReader,
  run: Run,
  ids: Iterable<string>,
): Promise<(id: string) => TableSpan> {
  const found = new Map((await findLeaves(reader, TABLE_SHAPE, run.table, ids)).map(([span]) => [span.id, span]));
  return (id) => {
    const span = found.get(id);
    if (!span) throw notInTable(run, id);
    return span;
  };
}

export const packNumber = (id: string): number => Number(id.slice("pack-".length));
