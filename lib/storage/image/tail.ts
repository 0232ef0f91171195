import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { peek, remember } from "../catalog/cache.ts";
import type { Draft, TailEntry, TailRecord } from "../catalog/drafts.ts";
import { damaged, recordSize } from "../catalog/entry.ts";
import type { Position } from "../catalog/save-order.ts";
import { seqKey } from "../journal/entry.ts";
import type { Handle, Handles } from "../journal/handles.ts";
import { type Site, tailRoot, uploadKey } from "../layout.ts";
import { batchesRoot, batchFilter } from "./batch-keys.ts";
import { bodyOffset, decodeHead, encodeFrame } from "./frame.ts";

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

const CONDITIONAL_NAME = "next-";

/** The key of a conditional save follows from its position, so only one of those who race for that can take it. */
export function conditionalKey(site: Site, handles: Handles, id: Handle, { savedAt, digest, depth }: Position): string {
  return revisionsRoot(site, id) + CONDITIONAL_NAME + handles("position", `${id}/${savedAt}/${digest}/${depth}`);
}

export const isConditionalKey = (key: string): boolean => key.includes(`/${CONDITIONAL_NAME}`, key.lastIndexOf("/"));

export function encodeTailObject(handles: Handles, drafts: readonly Draft[]): Buffer {
  const entries = drafts.map(({ entry }) => entry);
  return encodeFrame(
    handles,
    entries,
    drafts.flatMap(({ document, payload }) => [document, payload]),
  );
}

/** Whether an object's first record fits its key. The checksum does not cover the key, so it would miss a swap. */
function belongsAt(site: Site, handles: Handles, key: string, first: TailEntry): boolean {
  if (key.startsWith(batchesRoot(site))) return batchFilter(key)(first.nameHandle);
  if (first.position) return key === conditionalKey(site, handles, first.nameHandle, first.position);
  return key.startsWith(singleKey(site, first));
}

/** The records of an object that starts with these bytes, which must reach at least to its body. */
export function tailRecords(site: Site, key: string, entries: readonly TailEntry[], start: Buffer): TailRecord[] {
  let offset = bodyOffset(key, start);
  return entries.map((entry) => {
    const blob = entry.upload === undefined ? undefined : uploadKey(site, entry.upload);
    const record = Object.assign(entry, { bucket: site.bucket, key, offset, blob });
    offset += recordSize(entry);
    return record;
  });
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
  const headEnd = bodyOffset(key, start);
  if (headEnd > start.length) start = await site.objects.get(key, { offset: 0, length: headEnd });
  if (!start) throw damaged(key, "is missing");
  const records = tailRecords(site, key, decodeHead<TailEntry[]>(handles, key, start), start);
  for (const record of records) {
    const end = record.offset + recordSize(record);
    if (end <= start.length) Object.assign(record, { bytes: start.subarray(record.offset, end) });
  }
  if (records[0] && !belongsAt(site, handles, key, records[0])) {
    throw damaged(key, "holds the records of another object");
  }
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
  return (await mapConcurrently(keys, read, TAIL_CONCURRENCY)).flat();
}
