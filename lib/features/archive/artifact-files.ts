import { at } from "../../kernel/common/collections.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { damaged, type Located } from "../../storage/catalog/entry.ts";
import { fetchRecords } from "../../storage/catalog/fetch-records.ts";
import { blobOf, isIntact, readRecords } from "../../storage/catalog/records.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { reading } from "../../store/access/access.ts";
import { withoutLife } from "../../store/access/life.ts";
import { AFTER_RESERVED } from "../../store/access/reserved.ts";
import { type ListedRevision, orderedLister, type Page } from "../../store/reads/list.ts";
import { locateMany } from "../../store/reads/read.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";
import { type ArchiveFile, base64Length, PAGE_BYTES, PART_BYTES } from "./files.ts";

/** An item's field names, digests and numbers. */
const ITEM_BYTES = 420;

const isInline = ({ external, size }: Located): boolean => !external && base64Length(size) <= PAGE_BYTES / 2;

/** At least what an entry adds to a page, with its id and media type escaped twice. */
const weightOf = (entry: Located): number =>
  ITEM_BYTES + 4 * entry.name.length + 2 * entry.documentSize + (isInline(entry) ? base64Length(entry.size) : 0);

async function* ordinaryGroups(image: ImageReader, from: string): AsyncGenerator<Located[]> {
  for await (const group of image.groups("revision", "", from)) {
    if (at(group, 0).name.startsWith(RESERVED_PREFIX)) return yield* image.groups("revision", "", AFTER_RESERVED);
    yield group;
  }
}

/** In order of id and then digest, so that no save or Forget between two pages moves a revision past the cursor. */
async function* entriesAfter(image: ImageReader, after: Reference | undefined): AsyncGenerator<Located> {
  for await (const group of ordinaryGroups(image, after?.id ?? "")) {
    const left = group.filter(({ name, digest }) => name !== after?.id || digest > after.revision);
    yield* left.sort((a, b) => compareUtf8(a.digest, b.digest));
  }
}

function described(entry: Located, { savedAt, superseded }: ListedRevision, record: Buffer): ArchiveFile {
  const identity = { kind: "artifact", id: entry.name, revision: entry.digest } as const;
  if (entry.stub) return { ...identity, unreadable: "lost" };
  if (!isIntact(entry, record)) return { ...identity, unreadable: "damaged" };
  const { mediaType, size, payload } = parseRevision(record.subarray(0, entry.documentSize));
  const base64 = isInline(entry) ? record.toString("base64", entry.documentSize) : undefined;
  return { ...identity, mediaType: withoutLife(mediaType), size, sha256: payload, savedAt, superseded, base64 };
}

/** The next revisions of ids outside `forgetgate/`. Payloads come as they are stored, whatever their media type. */
export function artifactFiles(ctx: Context, store: string, after?: Reference): Promise<Page<ArchiveFile, Reference>> {
  return reading(ctx, store, async (image) => {
    const entries: Located[] = [];
    let next: Reference | undefined;
    let pageBytes = 0;
    for await (const entry of entriesAfter(image, after)) {
      pageBytes += weightOf(entry);
      const last = entries.at(-1);
      if (last && pageBytes > PAGE_BYTES) {
        next = { id: last.name, revision: last.digest };
        break;
      }
      entries.push(entry);
    }
    const [records, listed] = await Promise.all([fetchRecords(ctx, entries), orderedLister(image)]);
    return { items: entries.map((entry, index) => described(entry, listed(entry), at(records, index))), next };
  });
}

/** A part of a payload, in whatever generation serves. Only the whole has a digest, so the caller checks that. */
export function artifactPart(ctx: Context, store: string, reference: Reference, offset: number): Promise<Buffer> {
  return reading(ctx, store, async (image) => {
    const entry = at(await locateMany(image, [{ ...reference, generation: image.head.generation }], {}), 0) as Located;
    const length = Math.min(PART_BYTES, entry.size - offset);
    if (length <= 0) return Buffer.alloc(0);
    const blob = blobOf(entry);
    if (!blob) return at(await readRecords(ctx, [entry]), 0).payload.subarray(offset, offset + length);
    const part = await ctx[blob.bucket].get(blob.key, { offset, length });
    if (part?.length !== length) throw damaged(blob.key, "is missing or cut short");
    return part;
  });
}
