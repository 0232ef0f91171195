import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import { loadArtifacts } from "../../store/reads/read.ts";
import { RESERVED_PREFIX, saveMany } from "../../store/saves/save.ts";
import { prefixHandle } from "./policy.ts";

// The text of a prefix is kept only to show it, and in an artifact, where a Forget can reach it.

const labelId = (handle: Handle): string => `${RESERVED_PREFIX}retention/${handle}`;

export async function saveLabels(
  ctx: Context,
  store: string,
  handles: Handles,
  prefixes: readonly string[],
): Promise<void> {
  const items = prefixes.map((prefix) => ({
    id: labelId(prefixHandle(handles, prefix)),
    // The salt lets a prefix be set again after its label was forgotten.
    payload: JSON.stringify({ format: 1, prefix, salt: ctx.random(8).toString("hex") }),
    mediaType: "application/json",
  }));
  await saveMany(ctx, store, items, { reserved: true });
}

/** By handle. A label that was forgotten is absent. */
export async function readLabels(image: ImageReader, wanted: Iterable<Handle>): Promise<Map<Handle, string>> {
  const find = (handle: Handle): ReturnType<ImageReader["revisionsOf"]> => image.revisionsOf(labelId(handle));
  const entries = (await pMap(new Set(wanted), find, { concurrency: 16 })).flatMap((all) => all.slice(-1));
  const prefixes = (await loadArtifacts(image, entries)).map(
    ({ bytes }): string => JSON.parse(bytes.toString()).prefix,
  );
  return new Map(prefixes.map((prefix) => [prefixHandle(image.handles, prefix), prefix]));
}
