import { sum } from "../common/collections.ts";
import type { Digest } from "../common/digest.ts";
import { type CertifiedObjects, Certifier } from "./certifier.ts";
import { type FolderListing, listFolder } from "./folder-listing.ts";
import { type OnFolderProgress, Walk } from "./folder-progress.ts";
import { assertWithin, type GraftLimits } from "./limits.ts";
import { digestInDecisionKey } from "./manifest.ts";
import { type NamedFile, readAhead, verifiedSizes } from "./read-ahead.ts";
import type { ContentNode } from "./revision-graph.ts";
import type { SourceFolder } from "./source-folder.ts";
import { assertHashesTo, type DocumentKind, parseObject } from "./stored-object.ts";

/** Revisions are kept from their first reading up to this total, and read again beyond it. */
const KEPT_DOCUMENT_BYTES = 48 * 2 ** 20;

/** A folder whose documents have been read and found consistent. */
export interface FolderSurvey {
  readonly folder: SourceFolder;
  readonly limits: GraftLimits;
  readonly listing: FolderListing;
  readonly inventory: CertifiedObjects;
  /** The payloads whose bytes have not been checked. */
  readonly unchecked: readonly ContentNode[];
}

function digestOf(kind: DocumentKind, key: string): Digest {
  return kind === "decisions" ? (digestInDecisionKey(key) as Digest) : key;
}

/** `assertSize` sees the file's size before any memory is taken for it. */
export function readVerified(
  folder: SourceFolder,
  { path, digest }: NamedFile,
  assertSize: (size: number) => void,
): Buffer {
  const bytes = folder.read(path, (size) => {
    assertSize(size);
    return size;
  });
  assertHashesTo(path, digest, bytes);
  return bytes;
}

export const contentFile = (digest: Digest): NamedFile => ({ path: `content/${digest}`, digest });

export interface SurveyOptions {
  readonly onProgress?: OnFolderProgress | undefined;
  /** For a caller that will certify the folder: small payloads are then hashed while the documents are read. */
  readonly willCertify?: boolean | undefined;
}

export async function surveyFolder(
  folder: SourceFolder,
  limits: GraftLimits,
  options: SurveyOptions,
): Promise<FolderSurvey> {
  const listing = await listFolder(folder, limits);
  const ended = new AbortController();
  const sizes = verifiedSizes(folder.root, options.willCertify ? listing.content : [], contentFile, ended.signal);
  // Avoids an unhandled rejection. The failure is thrown where `sizes` is awaited, unless a refusal comes first.
  const settled = sizes.catch(() => {});
  try {
    return await surveyListed(folder, limits, listing, sizes, options.onProgress);
  } finally {
    ended.abort();
    await settled;
  }
}

async function surveyListed(
  folder: SourceFolder,
  limits: GraftLimits,
  listing: FolderListing,
  payloadSizes: Promise<Int32Array>,
  onProgress: OnFolderProgress | undefined,
): Promise<FolderSurvey> {
  const walk = new Walk(
    "documents",
    sum(Object.values(listing), (keys) => keys.length),
    onProgress,
  );
  const certifier = new Certifier(limits);
  let documentBytes = 0;
  for (const kind of ["revisions", "selections", "decisions"] as const) {
    const limit = kind === "revisions" ? "maxRevisionBytes" : "maxMetadataBytes";
    const fileOf = (key: string): NamedFile => ({ path: `${kind}/${key}`, digest: digestOf(kind, key) });
    const read = (file: NamedFile): Buffer =>
      readVerified(folder, file, (size) => assertWithin(limits, limit, size, file.path));
    for await (const batch of readAhead(folder.root, listing[kind], fileOf)) {
      for (const [key, early] of batch) {
        const bytes = early ?? read(fileOf(key));
        documentBytes += bytes.length;
        certifier.add(parseObject(kind, key, bytes), documentBytes <= KEPT_DOCUMENT_BYTES ? bytes : undefined);
        if (walk.step()) await walk.rest();
      }
    }
  }
  const sizes = await payloadSizes;
  const unchecked: ContentNode[] = [];
  for (const [index, key] of listing.content.entries()) {
    const verified = sizes[index] ?? -1;
    // Take the size from the revision, which saves a `stat` for each file. It is checked when the payload is read.
    const size = verified >= 0 ? verified : (certifier.contentSize(key) ?? folder.size(`content/${key}`));
    certifier.add({ kind: "content", key, size });
    if (verified < 0) unchecked.push({ digest: key, size });
    if (walk.step()) await walk.rest();
  }
  return { folder, limits, listing, inventory: certifier.finish(), unchecked };
}
