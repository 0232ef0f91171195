import { hasCode } from "../../kernel/errors/errors.ts";
import { cached } from "../../storage/catalog/cache.ts";
import { decodeEnvelope } from "../../storage/image/frame.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { imageAt, workRoot } from "../../storage/layout.ts";

/**
 * Whether every tail object that a read has used is sure to reach the next image. While the store is fenced, a write
 * can land too late to be carried over. Its writer then redoes it, but the writer may have died, so no reader may see
 * that write yet.
 */
export async function willLast(
  { ctx, handles, met }: ImageReader,
  { store, phase, attempt }: JournalEntry,
): Promise<boolean> {
  if (phase !== "fenced" || !attempt || met.size === 0) return true;
  const key = `${workRoot(imageAt(ctx, attempt.bucket, store, attempt.image))}carried`;
  try {
    const carried = await cached(ctx, key, async () => {
      const bytes = await ctx[attempt.bucket].get(key);
      return {
        value: new Set(bytes && decodeEnvelope<string[]>(handles, key, bytes).value),
        bytes: bytes?.length ?? 0,
      };
    });
    return [...met].every((object) => carried.has(object));
  } catch (error) {
    if (hasCode(error, "damaged")) return false;
    throw error;
  }
}
