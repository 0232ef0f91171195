import { DAY } from "../../kernel/common/time.ts";
import { ForgetgateError } from "../../kernel/errors/errors.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { TailRecord } from "../catalog/drafts.ts";
import { documentDraft, type TailEntry } from "../catalog/drafts.ts";
import { recordSize } from "../catalog/entry.ts";
import type { Handles } from "../journal/handles.ts";
import { type Site, uploadKey } from "../layout.ts";
import { statedBodyOffset } from "./frame.ts";

const KINDS = ["revision", "selection", "decision"] as const;

function entryOf(handles: Handles, document: Buffer, savedAt: number): TailEntry | undefined {
  for (const kind of KINDS) {
    try {
      return documentDraft(handles, kind, document, NO_BYTES, savedAt).entry;
    } catch (error) {
      if (!(error instanceof ForgetgateError)) throw error;
    }
  }
  return undefined;
}

/**
 * Recovers the records of a tail object whose head fails its checksum. The head only repeats what the documents say, so
 * it is used as a hint at where they lie. Each document's digest or handle must appear in the head or the key, and
 * together the records must fill the object. An impossible save time is taken to be damaged, and `now` replaces it.
 */
export async function recoverTailObject(
  { tuning }: Context,
  handles: Handles,
  site: Site,
  key: string,
  times: { readonly from: number; readonly now: number },
): Promise<TailRecord[] | undefined> {
  const bytes = await site.objects.get(key);
  let offset = bytes && statedBodyOffset(bytes);
  if (!bytes || offset === undefined) return undefined;
  const head = bytes.toString("latin1", 0, offset);
  const hints = (pattern: RegExp): string[] => Array.from(head.matchAll(pattern), ([, value = ""]) => value);
  const vouchers = new Set([...hints(/"([0-9a-f]{32}|[0-9a-f]{64})"/g), ...key.split(/[/.]/)]);
  const sizes = hints(/"documentSize":(\d+)/g);
  const savedTimes = hints(/"savedAt":([\d.]+)/g);
  const uploads = hints(/"upload":"([0-9a-f]{32})"/g);
  const records: TailRecord[] = [];
  for (const [index, size] of sizes.entries()) {
    const stated = savedTimes.length === sizes.length ? Number(savedTimes[index]) : Number.NaN;
    const savedAt = stated >= times.from && stated <= times.now + DAY ? stated : times.now;
    const found = entryOf(handles, bytes.subarray(offset, offset + Number(size)), savedAt);
    if (!found || !(vouchers.has(found.handle) || vouchers.has(found.digest))) return undefined;
    const upload = found.size > tuning.inlineBytes ? uploads.shift() : undefined;
    const entry = { ...found, external: upload !== undefined, upload };
    records.push({ ...entry, bucket: site.bucket, key, offset, blob: upload && uploadKey(site, upload) });
    offset += recordSize(entry);
  }
  return records.length > 0 && offset === bytes.length ? records : undefined;
}
