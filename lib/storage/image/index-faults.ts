import pMap from "p-map";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { openBase } from "../base/base-objects.ts";
import type { IndexPart } from "../base/descriptor.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { Image } from "../journal/entry.ts";
import type { Bucket } from "../layout.ts";

/** The parts of all an image's indexes, in key order. None if its descriptor is damaged. */
export async function indexPartsOf(ctx: Context, store: string, bucket: Bucket, image: Image): Promise<IndexPart[]> {
  const base = await unlessDamaged(openBase(ctx, bucket, store, image));
  return (base?.descriptor.runs.flatMap(({ index }) => index) ?? []).sort((a, b) => compareUtf8(a.key, b.key));
}

/** By key, the parts that are not stored at their size. It reads the last byte of each. */
export async function missingIndexParts(
  ctx: Context,
  bucket: Bucket,
  parts: readonly IndexPart[],
): Promise<Map<string, "missing" | "wrong-size">> {
  const look = async ({ key, size }: IndexPart): Promise<[string, "missing" | "wrong-size"][]> => {
    const end = await ctx[bucket].get(key, { offset: size - 1, length: 2 });
    return end?.length === 1 ? [] : [[key, end ? "wrong-size" : "missing"]];
  };
  return new Map((await pMap(parts, look, { concurrency: 16 })).flat());
}

export async function isIndexStored(ctx: Context, store: string, bucket: Bucket, image: Image): Promise<boolean> {
  return (await missingIndexParts(ctx, bucket, await indexPartsOf(ctx, store, bucket, image))).size === 0;
}
