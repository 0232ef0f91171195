import type { Digest } from "../common/digest.ts";
import { type CertifiedObjects, entriesOf } from "./certifier.ts";
import { assertSameListing, listFolder } from "./folder-listing.ts";
import { type OnFolderProgress, Walk } from "./folder-progress.ts";
import { contentFile, type FolderSurvey, readVerified, type SurveyOptions, surveyFolder } from "./folder-survey.ts";
import { DEFAULT_GRAFT_LIMITS, type GraftLimits } from "./limits.ts";
import { buildManifest, type Manifest } from "./manifest.ts";
import { assertSize, checkedPayload } from "./payload-check.ts";
import { type NamedFile, readAhead } from "./read-ahead.ts";
import { type GraftRecord, NO_BYTES } from "./record.ts";
import type { ContentNode } from "./revision-graph.ts";
import { SourceFolder } from "./source-folder.ts";

/** A larger payload is streamed. */
const BUFFERED_PAYLOAD_BYTES = 2 ** 20;

export interface RecordOptions {
  /** A payload in memory lasts only until the next record is asked for. */
  readonly lends?: boolean;
  /** Whoever gets the payloads hashes them. Those that have been checked before need then not be hashed here again. */
  readonly isHashedByReceiver?: boolean;
}

export interface CertifiedFolder {
  /** Computed on each use, since it takes a fifth as much memory as the inventory. */
  readonly manifest: Manifest;
  readonly inventory: CertifiedObjects;
  readonly objectCount: number;
  readonly totalBytes: number;
  readonly recordCount: number;
  /**
   * Revisions in derivation order, then selections, decisions (oldest first in each stream) and orphan content.
   * Every byte is hashed as it is read, and the iteration ends by checking that the listing has not changed.
   */
  records(options?: RecordOptions): AsyncIterable<GraftRecord>;
}

/** All but the payloads is checked. It is certified only once `records` has run to its end, or by `certify`. */
export interface OpenedFolder extends CertifiedFolder {
  certify(): Promise<CertifiedFolder>;
  /** As `certify`, but it leaves the last look at the listing to `records`. */
  checkPayloads(): Promise<void>;
  payload(content: ContentNode): GraftRecord["payload"];
}

const fileOf = ({ digest }: ContentNode): NamedFile => contentFile(digest);

class FolderReader implements OpenedFolder {
  readonly objectCount: number;
  readonly totalBytes: number;
  readonly recordCount: number;
  readonly #survey: FolderSurvey;
  readonly #onProgress: OnFolderProgress | undefined;
  /** Streamed payloads that nobody has read to their end. */
  readonly #unread: Map<Digest, ContentNode>;
  #arePayloadsChecked = false;

  constructor(surveyed: FolderSurvey, onProgress: OnFolderProgress | undefined) {
    const { objectCount, totalBytes, content, orphans } = surveyed.inventory;
    this.objectCount = objectCount;
    this.totalBytes = totalBytes;
    this.recordCount = objectCount - content.length + orphans.length;
    this.#survey = surveyed;
    this.#onProgress = onProgress;
    this.#unread = new Map(
      surveyed.unchecked.filter(({ size }) => size > BUFFERED_PAYLOAD_BYTES).map((each) => [each.digest, each]),
    );
  }

  get inventory(): CertifiedObjects {
    return this.#survey.inventory;
  }

  get manifest(): Manifest {
    return buildManifest(entriesOf(this.#survey.inventory));
  }

  async checkPayloads(): Promise<void> {
    const { folder, unchecked } = this.#survey;
    const walk = new Walk("payloads", unchecked.length, this.#onProgress);
    for await (const batch of readAhead(folder.root, unchecked, fileOf, { lends: true })) {
      for (const [each, early] of batch) {
        if (!Buffer.isBuffer(this.payload(each, early))) await this.#drain(each);
        if (walk.step()) await walk.rest();
      }
    }
    this.#arePayloadsChecked = true;
  }

  async certify(): Promise<CertifiedFolder> {
    await this.checkPayloads();
    await this.#conclude();
    return this;
  }

  async *records({ lends, isHashedByReceiver }: RecordOptions = {}): AsyncGenerator<GraftRecord> {
    const walk = new Walk("records", this.recordCount, this.#onProgress);
    const { folder, inventory } = this.#survey;
    const options = { lends, hashes: !(isHashedByReceiver && this.#arePayloadsChecked) };
    for await (const batch of readAhead(folder.root, inventory.revisions, ({ content }) => fileOf(content), options)) {
      for (const [{ digest, documentSize, bytes, content }, early] of batch) {
        const document = bytes ?? this.#read({ path: `revisions/${digest}`, digest }, documentSize);
        yield { kind: "revision", digest, document, payload: this.payload(content, early) };
        if (walk.step()) await walk.rest();
      }
    }
    for (const record of this.#recordsAfterRevisions()) {
      yield record;
      if (walk.step()) await walk.rest();
    }
    await this.#conclude();
  }

  *#recordsAfterRevisions(): Generator<GraftRecord> {
    const { selections, decisions, orphans } = this.#survey.inventory;
    for (const { kind, key, digest, size } of [...selections, ...decisions]) {
      const document = this.#read({ path: `${kind}/${key}`, digest }, size);
      yield { kind: kind === "selections" ? "selection" : "decision", digest, document, payload: NO_BYTES };
    }
    for (const content of orphans) {
      yield { kind: "content", digest: content.digest, document: NO_BYTES, payload: this.payload(content) };
    }
  }

  async #conclude(): Promise<void> {
    const { folder, limits, listing } = this.#survey;
    for (const content of this.#unread.values()) await this.#drain(content);
    assertSameListing(listing, await listFolder(folder, limits));
  }

  payload(content: ContentNode, early?: Buffer): GraftRecord["payload"] {
    const { size } = content;
    if (size > BUFFERED_PAYLOAD_BYTES) return { size, open: () => this.#stream(content) };
    return early?.length === size ? early : this.#read(fileOf(content), size);
  }

  #read(file: NamedFile, size: number): Buffer {
    return readVerified(this.#survey.folder, file, (actual) => assertSize(file.path, size, actual));
  }

  async *#stream(content: ContentNode): AsyncGenerator<Uint8Array> {
    yield* checkedPayload(content, this.#survey.folder.stream(fileOf(content).path));
    this.#unread.delete(content.digest);
  }

  async #drain(content: ContentNode): Promise<void> {
    for await (const _ of this.#stream(content));
  }
}

/** For a caller that can discard what it has taken: each payload is then read only once. */
export async function openFolder(
  directory: string,
  limits: Partial<GraftLimits> = {},
  options: SurveyOptions = {},
): Promise<OpenedFolder> {
  const surveyed = await surveyFolder(new SourceFolder(directory), { ...DEFAULT_GRAFT_LIMITS, ...limits }, options);
  return new FolderReader(surveyed, options.onProgress);
}
