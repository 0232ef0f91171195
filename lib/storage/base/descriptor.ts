import { sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { unknownFormat } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ByteRange } from "../../kernel/ports/object-store.ts";
import { cached } from "../catalog/cache.ts";
import type { SortKey } from "../catalog/catalog.ts";
import { damaged } from "../catalog/entry.ts";
import type { Handle } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import { descriptorKey } from "../layout.ts";
import { fromFormerDescriptor } from "./former-catalog.ts";
import type { Holes } from "./pack-table.ts";

// A base is a list of *runs*. Each run holds some of the records, in packs, and has its own catalog and index. All of it
// is pinned by digests, starting from the descriptor, so a new image can share whatever it does not change.

/** Version 1 had no pool of packs, version 2 no stubs, and version 3 one catalog that was rewritten whole. */
const IMAGE_FORMAT = 4;
/** Every creator of a store must write the same first base, in any release. */
const FIRST_BASE = { format: 1, packs: [], shards: [] };

/** A part of a base. */
interface OfBase {
  /** The base has a version before 4. This is never stored: `former-catalog.ts` sets it on what it reads. */
  readonly isFormer?: true | undefined;
}

export interface PinnedRange extends ByteRange {
  readonly sha256: Digest;
}

/** An object that never changes. */
export interface PinnedObject {
  readonly key: string;
  readonly size: number;
  readonly sha256: Digest;
  /** In a managed backup: the key of the live store's object of which this is a copy. */
  readonly origin?: string | undefined;
}

/** An entry of a tree. At height 0 it names a leaf. Above that it names a node, which is a JSON list of entries. */
export interface TreeSpan extends PinnedObject, OfBase {
  readonly height: number;
  /** Only before version 4, which kept many nodes and leaves in one object. */
  readonly offset?: number | undefined;
}

/** Some catalog rows in sorted order. A row's *ordinal* is the place that it had when its run was built. */
export interface CatalogSpan extends TreeSpan {
  readonly first: SortKey;
  readonly ordinal: number;
  readonly rows: number;
  /** The latest save time of its rows. A base of version 1 or 2 does not say. */
  readonly newest?: number | undefined;
  /** The earliest time that a saver's clock showed for any of its rows. A base before version 4 does not say. */
  readonly oldest?: number | undefined;
  /** How many of its revisions have an owner that is not a person. All the others derive from one. */
  readonly unowned?: number | undefined;
  /** A row has been saved again since the run was built, so the index has an earlier time for it. */
  readonly retimed?: true | undefined;
}

/** A pack or a large payload, or a node above some. Rows name them by `id`, so a new key dirties no row. */
export interface TableSpan extends TreeSpan {
  readonly id: string;
  readonly holes?: Holes | undefined;
}

/** An object with the index entries whose keys lie from `first` to `last`. */
export interface IndexPart extends PinnedObject {
  readonly first: number;
  readonly last: number;
  readonly head: PinnedRange;
}

export interface Run extends OfBase {
  /** The image that built it. */
  readonly name: string;
  readonly rows: number;
  /** How many rows it had then. */
  readonly builtRows: number;
  readonly packedBytes: number;
  readonly largePayloadBytes: number;
  /** Each owner's records lie together in small packs. An import, a restore or a conversion keeps the packs as they are. */
  readonly isGrouped: boolean;
  readonly catalog: readonly CatalogSpan[];
  readonly table: readonly TableSpan[];
  readonly index: readonly IndexPart[];
}

export interface Descriptor extends OfBase {
  /** Oldest first. A record lies in one run only. */
  readonly runs: readonly Run[];
  /**
   * The last image that was built anew from a whole catalog. Within one lineage, only a Forget has ever taken a record
   * out. A base before version 4 has none.
   */
  readonly lineage?: string | undefined;
  /** It has no stub, orphan or nameless person, which every plan would have to count. So a plan can load a part of it. */
  readonly isPlain: boolean;
  /**
   * In a managed backup: the save times that came from saving a record again, and that the store's runs did not have yet.
   * It is left out if there were too many.
   */
  readonly resaves?: Readonly<Record<Handle, number>> | undefined;
}

export function verifiedBytes(key: string, bytes: Buffer | undefined, digest: Digest): Buffer {
  if (!bytes) throw damaged(key, "is missing");
  if (sha256(bytes) !== digest) throw damaged(key, "does not match its digest");
  return bytes;
}

/** Without a descriptor, it writes the empty base with which a store starts. */
export async function writeDescriptor(site: Site, descriptor?: Descriptor, signal?: AbortSignal): Promise<Digest> {
  const bytes = Buffer.from(JSON.stringify(descriptor ? { format: IMAGE_FORMAT, ...descriptor } : FIRST_BASE));
  const digest = sha256(bytes);
  await site.objects.put(descriptorKey(site), bytes, { ifAbsent: true, sha256: digest, signal });
  return digest;
}

export async function readDescriptor(site: Site, digest: Digest): Promise<Descriptor> {
  const key = descriptorKey(site);
  const stored = JSON.parse(verifiedBytes(key, await site.objects.get(key), digest).toString());
  if (![1, 2, 3, IMAGE_FORMAT].includes(stored.format)) throw unknownFormat("Image", stored.format);
  return stored.format === IMAGE_FORMAT ? stored : fromFormerDescriptor(site, stored);
}

export function cachedDescriptor(ctx: Context, site: Site, digest: Digest): Promise<Descriptor> {
  return cached(ctx, descriptorKey(site), async () => {
    const value = await readDescriptor(site, digest);
    return {
      value,
      bytes: 300 * sum(value.runs, ({ catalog, table, index }) => catalog.length + table.length + index.length),
    };
  });
}
