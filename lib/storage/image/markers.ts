import type { Context } from "../../kernel/ports/context.ts";
import { cached } from "../catalog/cache.ts";
import type { Deletion, MarkedDeletion } from "../catalog/deletions.ts";
import { damaged } from "../catalog/entry.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import { decodeEnvelope, encodeEnvelope } from "./frame.ts";

// A delete is one object in the tail, its *marker*: a frame whose head lists deletions, and which holds handles alone.

/** By the handle of each id or selection that it concerns. */
export type Marker = ReadonlyMap<Handle, MarkedDeletion>;

export function markerOf(key: string, deletions: readonly Deletion[]): Marker {
  return new Map(deletions.map((each) => [each.name, { ...each, key, revisions: new Set(each.revisions) }]));
}

export const encodeMarker = (handles: Handles, key: string, deletions: readonly Deletion[]): Buffer =>
  encodeEnvelope(handles, key, deletions, Buffer.alloc(0));

/** The marker must be known to exist. */
export function readMarker(ctx: Context, handles: Handles, site: Site, key: string): Promise<Marker> {
  return cached(ctx, key, async () => {
    const bytes = await site.objects.get(key);
    if (!bytes) throw damaged(key, "is missing");
    return { value: markerOf(key, decodeEnvelope<Deletion[]>(handles, key, bytes).value), bytes: 4 * bytes.length };
  });
}
