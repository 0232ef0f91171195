import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { at, sum } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import { assertReference } from "../../kernel/graft/reference.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import { assertReadableText, checkedText } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { PresignedLink } from "../../kernel/ports/object-store.ts";
import { damaged, type Located } from "../../storage/catalog/entry.ts";
import { blobOf, readRecords, streamBlob, verifiedChunks } from "../../storage/catalog/records.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { assertCurrent } from "../../storage/journal/gate.ts";
import { enforce } from "../../storage/journal/limits.ts";
import { reading } from "../access/access.ts";
import { withoutLife } from "../access/life.ts";
import {
  assertSameStore,
  currentReference,
  forgotten,
  type LooseReference,
  missing,
  referenceStandings,
} from "../access/references.ts";
import { canLink } from "../saves/uploads.ts";
import type * as schemas from "./schemas.ts";

const DOWNLOAD_LINK_SECONDS = 60;

type ArtifactInfo = Inferred<typeof schemas.artifactInfo>;

export interface Artifact extends ArtifactInfo {
  readonly bytes: Buffer;
}

export type ReadReference = Inferred<typeof schemas.readReference>;

export type ReadManyOptions = Inferred<typeof schemas.readManyOptions>;

export function checkReferences(image: ImageReader, references: readonly LooseReference[]): void {
  enforce(image.head.limits, "maxArtifacts", references.length, "The number of references");
  for (const reference of references) {
    assertReference({ id: reference.id, revision: reference.revision });
    assertSameStore(image.head.store, reference);
  }
}

function infoOf({ head, handles }: ImageReader, entry: Located, document: Buffer): ArtifactInfo {
  const { id, mediaType, size, payload, dependencies } = parseRevision(document);
  return {
    reference: currentReference(head, { id, revision: entry.digest }),
    key: handles("object", entry.digest),
    mediaType: withoutLife(mediaType),
    size,
    sha256: payload,
    dependencies: dependencies.map((dependency) => currentReference(head, dependency)),
  };
}

/** Verified artifacts, in memory. */
export async function loadArtifacts(image: ImageReader, entries: readonly Located[]): Promise<Artifact[]> {
  const { ctx, head } = image;
  enforce(
    head.limits,
    "maxBatchBytes",
    sum(entries, ({ size }) => size),
    "The size to read into memory (stream it instead)",
  );
  const records = await readRecords(ctx, entries);
  const load = async (entry: Located, index: number): Promise<Artifact> => {
    const { document, payload } = at(records, index);
    const info = infoOf(image, entry, document);
    const blob = blobOf(entry);
    // A copy, so that the caller can neither change the cache nor see neighbouring records.
    const bytes = blob ? await buffer(streamBlob(ctx, blob)) : Buffer.from(new Uint8Array(payload).buffer);
    assertReadableText(info.mediaType, bytes);
    return Object.assign(info, { bytes });
  };
  return mapConcurrently(entries, load, 4);
}

/** Where each revision lies, or `undefined` for a forgotten one that the options say to skip. */
export async function locateMany(
  image: ImageReader,
  references: readonly ReadReference[],
  options: ReadManyOptions,
): Promise<(Located | undefined)[]> {
  checkReferences(image, references);
  if (!options.rebind) for (const { generation } of references) assertCurrent(image.head, generation, "read");
  return (await referenceStandings(image, references)).map((standing, index) => {
    if (standing === "unknown") throw missing(image.head.store, at(references, index));
    if (standing !== "forgotten") return standing;
    if (options.forgotten === "skip") return undefined;
    throw forgotten(at(references, index));
  });
}

export function readMany(
  ctx: Context,
  store: string,
  references: readonly ReadReference[],
  options: ReadManyOptions = {},
): Promise<Artifact[]> {
  return reading(ctx, store, async (image) => {
    const entries = (await locateMany(image, references, options)).filter((entry) => entry !== undefined);
    return loadArtifacts(image, entries);
  });
}

export async function read(ctx: Context, store: string, reference: ReadReference): Promise<Artifact> {
  return at(await readMany(ctx, store, [reference]), 0);
}

export interface OpenArtifact extends ArtifactInfo {
  /** Ends in an error, short of its last chunk, if the bytes do not match. Consume or destroy it. */
  readonly body: Readable;
}

/** The holder of the link checks `sha256`. The link stops working when its image is disposed of. */
export interface LinkedArtifact extends ArtifactInfo {
  readonly link: PresignedLink;
}

async function locateCurrent(image: ImageReader, reference: ReadReference): Promise<[Located, ArtifactInfo, Buffer]> {
  const entry = at(await locateMany(image, [reference], {}), 0) as Located;
  const { document, payload } = at(await readRecords(image.ctx, [entry]), 0);
  return [entry, infoOf(image, entry, document), payload];
}

/** A payload of any size, in constant memory. */
export function openArtifact(ctx: Context, store: string, reference: ReadReference): Promise<OpenArtifact> {
  const open = async (image: ImageReader): Promise<OpenArtifact> => {
    const [entry, info, payload] = await locateCurrent(image, reference);
    const blob = blobOf(entry);
    if (!blob) {
      assertReadableText(info.mediaType, payload);
      return { ...info, body: Readable.from([Buffer.from(payload)], { objectMode: false }) };
    }
    const stored = await ctx[blob.bucket].getStream(blob.key);
    if (!stored) throw damaged(blob.key, "is missing");
    const body = Readable.from(checkedText(info.mediaType, verifiedChunks(blob, stored)), { objectMode: false });
    return { ...info, body: body.once("close", () => stored.destroy()) };
  };
  return reading(ctx, store, open, { discard: ({ body }) => body.destroy() });
}

/** `undefined` if the payload is small, or must stream through `openArtifact`. */
export async function linkArtifact(
  ctx: Context,
  store: string,
  reference: ReadReference,
): Promise<LinkedArtifact | undefined> {
  if (!canLink(ctx)) return undefined;
  return reading(ctx, store, async (image) => {
    const [{ blob }, info] = await locateCurrent(image, reference);
    const link = blob && (await ctx.content.presign?.({ method: "GET", key: blob, seconds: DOWNLOAD_LINK_SECONDS }));
    return link ? { ...info, link } : undefined;
  });
}

export type Rebound = Inferred<typeof schemas.rebound>;

/** What became of each reference, whatever its generation. */
export function rebind(ctx: Context, store: string, references: readonly LooseReference[]): Promise<Rebound[]> {
  return reading(ctx, store, async (image) => {
    checkReferences(image, references);
    return (await referenceStandings(image, references)).map((standing, index) =>
      typeof standing === "string"
        ? { status: standing }
        : { status: "current", reference: currentReference(image.head, at(references, index)) },
    );
  });
}
