import type { Context } from "../../kernel/ports/context.ts";
import type { Image } from "../journal/entry.ts";
import type { Bucket, Site } from "../layout.ts";
import { imageAt } from "../layout.ts";
import type { Descriptor, TreeSpan } from "./descriptor.ts";
import { readDescriptor } from "./descriptor.ts";
import { PinnedReader } from "./pinned-reader.ts";
import type { Forest } from "./span-tree.ts";
import { allLeaves, differences } from "./span-tree.ts";

/** A base, and where it lies. */
export interface Base {
  readonly site: Site;
  readonly descriptor: Descriptor;
}

export async function openBase(
  ctx: Context,
  bucket: Bucket,
  store: string,
  image: Pick<Image, "name" | "descriptor">,
): Promise<Base> {
  const site = imageAt(ctx, bucket, store, image.name);
  return { site, descriptor: await readDescriptor(site, image.descriptor) };
}

/** The tops of all its trees. An index part counts as a tree that is one leaf. */
export function topSpans({ runs }: Descriptor): TreeSpan[] {
  return runs.flatMap(({ catalog, table, index }) => [
    ...catalog,
    ...table,
    ...index.map((part) => ({ ...part, height: 0 })),
  ]);
}

/**
 * Every object that a base pins, from nodes that are read afresh. That takes a request for each hundred or so. Before
 * version 4 it gives the packs alone.
 */
export async function allObjects(ctx: Context, { site, descriptor }: Base): Promise<TreeSpan[]> {
  if (descriptor.isFormer) return descriptor.runs.flatMap(({ table }) => table);
  const nodes: TreeSpan[] = [];
  const reader = new PinnedReader(ctx, site.bucket, { afresh: true });
  return (await allLeaves(reader, topSpans(descriptor), { onNode: (node) => nodes.push(node) > 0 })).concat(nodes);
}

/** The keys that the first base uses and the second does not. Both are of version 4, and in one bucket. */
export async function keysOnlyIn(ctx: Context, one: Base, other: Base): Promise<string[]> {
  const reader = new PinnedReader(ctx, one.site.bucket);
  const forestOf = ({ descriptor }: Base): Forest<TreeSpan> => ({
    spans: topSpans(descriptor),
    children: (node) => reader.children(node),
  });
  const [spans] = await differences([forestOf(one), forestOf(other)], ({ key }) => key);
  return spans.map(({ key }) => key);
}
