import { pMapIterable } from "p-map";
import type { Bytes } from "../../app/api/definition/operation.ts";
import type { OutputOf } from "../../app/api/registry.ts";
import { type ArchiveFile, PART_BYTES, type ReadableFile } from "../../features/archive/files.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import { failed, ignoring } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { redownloading } from "../transports/retrying.ts";
import type { Call } from "../transports/transport.ts";

/** Node and a browser each have their own SHA-256. */
export type NewHash = () => { update(bytes: Uint8Array): unknown; digest(): Uint8Array | Promise<Uint8Array> };

const PARTS_AHEAD = 4;

const hexOf = (bytes: Uint8Array): string => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The server's side of one archive. */
export class ArchiveSource {
  readonly #call: Call;
  readonly #archive: { readonly store: string; readonly copy: string };
  readonly #newHash: NewHash;

  constructor(call: Call, store: string, copy: string, newHash: NewHash) {
    this.#call = call;
    this.#archive = { store, copy };
    this.#newHash = newHash;
  }

  records(): AsyncIterable<ArchiveFile> {
    return allPages((after?: string) => this.#call("archiveRecords", { ...this.#archive, after }));
  }

  /** Nothing, for a caller who may not read them. */
  async artifacts(): Promise<AsyncIterable<ArchiveFile> | undefined> {
    const page = (after?: Reference): Promise<OutputOf<"archiveArtifacts">> =>
      this.#call("archiveArtifacts", { ...this.#archive, after });
    const first = await page().catch(ignoring("role_missing"));
    return first && allPages(async (after?: Reference) => (after ? page(after) : first));
  }

  /** A file that came in no page. The last part is held back until the digest matches. */
  async *parts(file: ReadableFile): Bytes {
    const offsets = Array.from({ length: Math.ceil(file.size / PART_BYTES) }, (_, index) => index * PART_BYTES);
    const fetchPart = (offset: number): Promise<Uint8Array[]> =>
      redownloading(this.#call.limits, () => this.#part(file, offset));
    const hash = this.#newHash();
    let held: Uint8Array[] = [];
    for await (const part of pMapIterable(offsets, fetchPart, { concurrency: PARTS_AHEAD })) {
      yield* held;
      for (const chunk of part) hash.update(chunk);
      held = part;
    }
    if (hexOf(await hash.digest()) !== file.sha256) throw failed("damaged", "The file does not match its digest.");
    yield* held;
  }

  async #part({ id, revision, sha256 }: ReadableFile, offset: number): Promise<Uint8Array[]> {
    const body = await (revision === undefined
      ? this.#call("archiveRecordPart", { ...this.#archive, id, sha256, offset })
      : this.#call("archiveArtifactPart", { ...this.#archive, id, revision, offset }));
    const chunks: Uint8Array[] = [];
    for await (const chunk of body) chunks.push(chunk);
    return chunks;
  }
}
