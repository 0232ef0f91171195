import type { Deletion } from "../catalog/deletions.ts";
import type { Draft } from "../catalog/drafts.ts";
import type { Lease } from "../journal/lease.ts";
import { markerKey } from "./batch-keys.ts";
import type { ImageReader } from "./image-reader.ts";
import { KnownTail } from "./known-tail.ts";
import type { Marker } from "./markers.ts";
import { encodeMarker, markerOf } from "./markers.ts";
import { encodeTailObject, tailRecords } from "./tail.ts";
import { noteWrite } from "./tail-notes.ts";

type Outcome = "written" | "exists";

/** Stores an object unless its key is taken, keeps this process's index up to date, and notes that the key must not go missing. */
async function putInTail(
  image: ImageReader,
  key: string,
  bytes: Buffer,
  lease: Lease,
  content: { readonly drafts: readonly Draft[]; readonly marker?: Marker },
): Promise<Outcome> {
  const { ctx, site } = image;
  const { drafts, marker } = content;
  const options = { ifAbsent: true, signal: lease() };
  const outcome = await site.objects.put(key, bytes, options).catch((error: unknown) => {
    KnownTail.drop(image);
    throw error;
  });
  const known = KnownTail.ifAny(image);
  if (outcome === "written") {
    const entries = drafts.map(({ entry }) => entry);
    known?.add(key, tailRecords(site, key, entries, bytes), marker);
  } else await known?.read(key).catch(() => KnownTail.drop(image));
  image.beforeAnswer(noteWrite(ctx, key, outcome === "written" ? drafts : []));
  return outcome;
}

export function writeToTail(image: ImageReader, key: string, drafts: readonly Draft[], lease: Lease): Promise<Outcome> {
  return putInTail(image, key, encodeTailObject(image.handles, drafts), lease, { drafts });
}

/** Gives the marker's key. */
export async function writeMarker(image: ImageReader, deletions: readonly Deletion[], lease: Lease): Promise<string> {
  const { ctx, handles, site } = image;
  const names = deletions.map(({ name }) => name);
  const key = markerKey(ctx, site, names);
  const content = { drafts: [], marker: markerOf(key, deletions) };
  await putInTail(image, key, encodeMarker(handles, key, deletions), lease, content);
  return key;
}
