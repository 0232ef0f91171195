import { at } from "../../kernel/common/collections.ts";
import type { Graph } from "../../storage/catalog/graph.ts";

// Counts what each of many sets of seeds reaches. A walk from each would visit shared descendants again and again. So
// rows that the same seeds reach are first joined in *groups*, and then one pass over the groups serves 32 sets, each
// with a bit of a mask.

const SETS_PER_PASS = 32;
const UNSEEN = -1;
const VISITING = -2;

interface Groups {
  readonly count: number;
  groupOf(row: number): number;
  /** Pairs of a group and one that it needs. A group's own pairs come before those in which it is needed. */
  readonly edges: Uint32Array;
}

type Worked = (amount: number) => Promise<void>;

/** A row joins the group of what it needs, unless it is a seed or needs several groups. */
async function groupRows(graph: Graph, rows: readonly number[], seeds: Set<number>, worked: Worked): Promise<Groups> {
  const groups = new Map(rows.map((row) => [row, UNSEEN]));
  const edges: number[] = [];
  let count = 0;
  const join = (row: number): number => {
    const needed = new Set(graph.needs(row).map((need) => groups.get(need) ?? UNSEEN));
    const parents = [...needed].filter((group) => group >= 0);
    if (parents.length === 1 && !seeds.has(row)) return at(parents, 0);
    for (const parent of parents) edges.push(count, parent);
    return count++;
  };
  for (const [place, start] of rows.entries()) {
    // With a stack of its own, since a chain of derivations can be longer than the call stack allows.
    for (const stack = [start]; stack.length > 0; ) {
      const row = at(stack, stack.length - 1);
      if (groups.get(row) === UNSEEN) {
        groups.set(row, VISITING);
        for (const need of graph.needs(row)) if (groups.get(need) === UNSEEN) stack.push(need);
        continue;
      }
      if (groups.get(row) === VISITING) groups.set(row, join(row));
      stack.pop();
    }
    if (place % 1024 === 1023) await worked(1024);
  }
  return { count, groupOf: (row) => groups.get(row) ?? UNSEEN, edges: Uint32Array.from(edges) };
}

/** For each group, a bit for each of these sets that reaches it. */
function masksFor({ count, groupOf, edges }: Groups, sets: readonly (readonly number[])[]): Int32Array {
  const masks = new Int32Array(count);
  for (const [bit, seeds] of sets.entries()) {
    for (const group of seeds.map(groupOf)) masks[group] = at(masks, group) | (1 << bit);
  }
  for (let edge = 0; edge < edges.length; edge += 2) {
    const group = edges[edge] as number;
    masks[group] = (masks[group] as number) | (masks[edges[edge + 1] as number] as number);
  }
  return masks;
}

/** For each bit, the total size of the groups whose masks have it. Sizes are first added up by each byte of the mask. */
function totalsByBit(masks: Int32Array, sizes: Uint32Array): number[] {
  const byByte = new Uint32Array(4 * 256);
  for (let group = 0; group < masks.length; group++) {
    const size = sizes[group] as number;
    if (size === 0) continue;
    for (let mask = masks[group] as number, start = 0; mask !== 0; mask >>>= 8, start += 256) {
      const slot = start + (mask & 255);
      byByte[slot] = (byByte[slot] as number) + size;
    }
  }
  return Array.from({ length: SETS_PER_PASS }, (_, bit) => {
    let total = 0;
    for (let byte = 0; byte < 256; byte++)
      if (byte & (1 << (bit % 8))) total += byByte[256 * (bit >> 3) + byte] as number;
    return total;
  });
}

/**
 * For each test, and then for each set of seeds: how many rows that pass the test are seeds or depend on one. `rows`
 * are all that any of the seeds reach.
 */
export async function countReach(
  graph: Graph,
  rows: readonly number[],
  sets: readonly (readonly number[])[],
  tests: readonly ((row: number) => boolean)[],
  worked: Worked,
): Promise<number[][]> {
  const groups = await groupRows(graph, rows, new Set(sets.flat()), worked);
  const tallies = tests.map((passes) => {
    const sizes = new Uint32Array(groups.count);
    for (const group of rows.filter(passes).map(groups.groupOf)) sizes[group] = at(sizes, group) + 1;
    return { sizes, totals: [] as number[] };
  });
  for (let first = 0; first < sets.length; first += SETS_PER_PASS) {
    const some = sets.slice(first, first + SETS_PER_PASS);
    const masks = masksFor(groups, some);
    for (const { sizes, totals } of tallies) totals.push(...totalsByBit(masks, sizes).slice(0, some.length));
    await worked((groups.count + groups.edges.length) / SETS_PER_PASS);
  }
  return tallies.map(({ totals }) => totals);
}
