import pMap from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { peek, remember } from "../catalog/cache.ts";
import type { Draft, TailEntry, TailRecord } from "../catalog/drafts.ts";
import { damaged, recordSize } from "../catalog/entry.ts";
import { seqKey } from "../journal/entry.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import type { Lease } from "../journal/lease.ts";
import { type Site, tailRoot, uploadKey } from "../layout.ts";
import { batchesRoot, batchFilter } from "./batch-keys.ts";
import { bodyOffset, decodeHead, encodeFrame } from "./frame.ts";
import type { ImageReader } from "./image-reader.ts";
import { noteWrite } from "./tail-notes.ts";

// The tail holds what was written since an image was sealed. Each write is one object, which never changes: a frame
// whose head lists the entries and whose body holds their documents and small payloads.

const FIRST_READ_BYTES = 16 * 1024;

export const TAIL_CONCURRENCY = 32;

export const revisionsRoot = (site: Site, id?: Handle): string => `${tailRoot(site)}revisions/${id ? `${id}/` : ""}`;
export const decisionsRoot = (site: Site, name?: Handle): string =>
  `${tailRoot(site)}decisions/${name ? `${name}/` : ""}`;

/** The key of an object that holds this record alone. */
export function singleKey(site: Site, entry: Pick<TailEntry, "kind" | "nameHandle" | "handle" | "sequence">): string {
  if (entry.kind === "decision") return decisionsRoot(site, entry.nameHandle) + seqKey(entry.sequence);
  if (entry.kind === "selection") return `${tailRoot(site)}selections/${entry.handle}`;
  return revisionsRoot(site, entry.nameHandle) + entry.handle;
}

export function encodeTailObject(handles: Handles, drafts: readonly Draft[]): Buffer {
  const entries = drafts.map(({ entry }) => entry);
  return encodeFrame(
    handles,
    entries,
    drafts.flatMap(({ document, payload }) => [document, payload]),
  );
}

/** Stores records under a key unless it is taken, and notes that the key must not go missing. */
export async function writeToTail(
  { ctx, handles, site }: Pick<ImageReader, "ctx" | "handles" | "site">,
  key: string,
  drafts: readonly Draft[],
  lease: Lease,
): Promise<"written" | "exists"> {
  const bytes = encodeTailObject(handles, drafts);
  const outcome = await site.objects.put(key, bytes, { ifAbsent: true, sha256: sha256(bytes), signal: lease() });
  await noteWrite(ctx, key, outcome === "written" ? drafts : []);
  return outcome;
}

/** Whether an object's first record fits its key. The checksum does not cover the key, so it would miss a swap. */
function belongsAt(site: Site, key: string, first: TailEntry): boolean {
  if (key.startsWith(batchesRoot(site))) return batchFilter(key)(first.nameHandle);
  return key.startsWith(singleKey(site, first));
}

/** The records of one tail object, without reading the payloads of a large one. */
export async function readTailObject(
  ctx: Context,
  handles: Handles,
  site: Site,
  key: string,
): Promise<TailRecord[] | undefined> {
  const known = peek<TailRecord[]>(ctx, key);
  if (known) return known;
  let start = await site.objects.get(key, { offset: 0, length: FIRST_READ_BYTES });
  if (!start) return undefined;
  let offset = bodyOffset(key, start);
  if (offset > start.length) start = await site.objects.get(key, { offset: 0, length: offset });
  if (!start) throw damaged(key, "is missing");
  const records: TailRecord[] = [];
  for (const entry of decodeHead<TailEntry[]>(handles, key, start)) {
    const end = offset + recordSize(entry);
    const blob = entry.upload === undefined ? undefined : uploadKey(site, entry.upload);
    const bytes = end <= start.length ? start.subarray(offset, end) : undefined;
    records.push(Object.assign(entry, { bucket: site.bucket, key, offset, blob, bytes }));
    offset = end;
  }
  if (records[0] && !belongsAt(site, key, records[0])) throw damaged(key, "holds the records of another object");
  return remember(ctx, key, { value: records, bytes: 2 * start.length });
}

/** The records of objects that are known to exist. */
export async function readTailObjects(
  ctx: Context,
  handles: Handles,
  site: Site,
  keys: readonly string[],
): Promise<TailRecord[]> {
  const read = async (key: string): Promise<TailRecord[]> => {
    const records = await readTailObject(ctx, handles, site, key);
    if (!records) throw damaged(key, "is missing");
    return records;
  };
  return (await pMap(keys, read, { concurrency: TAIL_CONCURRENCY })).flat();
}
