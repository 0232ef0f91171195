import { isDeepStrictEqual } from "node:util";
import type { Context } from "../../kernel/ports/context.ts";
import { findNote, putNote } from "../../storage/image/image-notes.ts";
import type { Site } from "../../storage/layout.ts";

// A deep check takes many calls, and its caller holds the cursor. Receipts rest on its date, so the store keeps its own
// note of how far the image has been read with no gap and no damage.

interface Chain {
  readonly since: number;
  readonly next: unknown;
}

const chainKey = (site: Site): string => `${site.prefix}deep-check`;

/** When the reading began that has come as far as this cursor. Nothing if no sound page ended there. */
export async function chainStart(ctx: Context, site: Site, after: unknown): Promise<number | undefined> {
  const chain = await findNote<Chain>(ctx, chainKey(site));
  return chain && isDeepStrictEqual(chain.next, after) ? chain.since : undefined;
}

export function extendChain(ctx: Context, site: Site, chain: Chain): Promise<void> {
  return putNote(ctx, chainKey(site), chain);
}
