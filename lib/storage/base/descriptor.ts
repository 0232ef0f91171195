import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { unknownFormat } from "../../kernel/errors/errors.ts";
import type { ByteRange } from "../../kernel/ports/object-store.ts";
import type { SortKey } from "../catalog/catalog.ts";
import { damaged } from "../catalog/entry.ts";
import { descriptorKey, type Site } from "../layout.ts";

/** Version 1 had no pool of packs, and version 2 no stubs and no save times in its spans. */
const IMAGE_FORMAT = 3;
/** Every creator of a store must write the same first base, in any release. */
const EMPTY_IMAGE_FORMAT = 1;

export interface PinnedRange extends ByteRange {
  readonly sha256: Digest;
}

export interface Pack {
  /** Where it lies in the pool. A backup or a staged import keeps its packs to itself, by number. */
  readonly key?: string | undefined;
  readonly size: number;
  readonly sha256: Digest;
}

/** A run of catalog rows: one block, or one shard. A shard's byte range is that of its index of blocks. */
export interface CatalogSpan extends PinnedRange {
  readonly first: SortKey;
  readonly rows: number;
  /** The latest save time of its rows. A base that an earlier release wrote does not say. */
  readonly newest?: number | undefined;
}

/** Holds the digests that cover every byte of a base. The journal holds the descriptor's own digest. */
export interface Descriptor {
  readonly packs: readonly Pack[];
  readonly shards: readonly CatalogSpan[];
}

export function verifiedBytes(key: string, bytes: Buffer | undefined, digest: Digest): Buffer {
  if (!bytes) throw damaged(key, "is missing");
  if (sha256(bytes) !== digest) throw damaged(key, "does not match its digest");
  return bytes;
}

export async function writeDescriptor(site: Site, descriptor: Descriptor, signal?: AbortSignal): Promise<Digest> {
  const format = descriptor.shards.length > 0 ? IMAGE_FORMAT : EMPTY_IMAGE_FORMAT;
  const bytes = Buffer.from(JSON.stringify({ format, ...descriptor }));
  const digest = sha256(bytes);
  await site.objects.put(descriptorKey(site), bytes, { ifAbsent: true, sha256: digest, signal });
  return digest;
}

export async function readDescriptor(site: Site, digest: Digest): Promise<Descriptor> {
  const key = descriptorKey(site);
  const descriptor = JSON.parse(verifiedBytes(key, await site.objects.get(key), digest).toString());
  if (![1, 2, IMAGE_FORMAT].includes(descriptor.format)) throw unknownFormat("Image", descriptor.format);
  return descriptor;
}
