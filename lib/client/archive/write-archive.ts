// Runs in browsers too, so nothing here may import Node's modules or the operations' handlers.

import type { Bytes } from "../../app/api/definition/operation.ts";
import type { ArchiveFile, ReadableFile } from "../../features/archive/files.ts";
import type { ErrorCode } from "../../kernel/errors/catalog/index.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import type { Call } from "../transports/transport.ts";
import { bytesOfBase64 } from "./base64.ts";
import { entryName } from "./entry-names.ts";
import { ArchiveSource, type NewHash } from "./source.ts";
import { ARCHIVE_FORMAT, type ArchiveSummary, type LeftOutFile, readme } from "./summary.ts";
import { DeferredFile, type OpenEntry, ZipWriter } from "./zip-writer.ts";

const CHUNK_BYTES = 2 ** 20;

/** A file up to this size is checked whole before its entry begins, so a bad one leaves nothing in the zip. */
const CHECKED_AHEAD_BYTES = 32 * 2 ** 20;

/** Compressing less than this costs more time than it saves room. */
const COMPRESSED_FROM_BYTES = 1024;

const LEFT_OUT_SHOWN = 100;

/** What can become of one file between its page and its last part. Any other error ends the download. */
const FILE_FAULTS: ErrorCode[] = ["damaged", "lost", "forgotten"];

const isWorthCompressing = ({ mediaType, size }: ReadableFile): boolean =>
  size >= COMPRESSED_FROM_BYTES && /^text\/|json|xml/i.test(mediaType);

/** Puts files into the zip, and keeps the index and the counts. */
class Packer {
  readonly counts = { document: 0, pdf: 0, message: 0, artifact: 0, unreadable: 0 };
  readonly leftOut: LeftOutFile[] = [];
  readonly index = new DeferredFile("index.jsonl");
  readonly #zip: ZipWriter;
  readonly #source: ArchiveSource;
  #artifactNumber = 0;

  constructor(zip: ZipWriter, source: ArchiveSource) {
    this.#zip = zip;
    this.#source = source;
  }

  async *pack(files: AsyncIterable<ArchiveFile>): Bytes {
    for await (const file of files) {
      if ("unreadable" in file) {
        this.#leaveOut(file, file.unreadable);
        continue;
      }
      const name = entryName(file, file.kind === "artifact" ? ++this.#artifactNumber : 0);
      if (file.base64 === undefined) yield* this.#packParts(file, name);
      else {
        this.#zip.add(name, bytesOfBase64(file.base64), isWorthCompressing(file));
        this.#list(file, name);
      }
      if (this.#zip.waitingBytes >= CHUNK_BYTES) yield this.#zip.drain();
    }
  }

  async *#packParts(file: ReadableFile, name: string): Bytes {
    let entry: OpenEntry | undefined;
    const ahead: Uint8Array[] = [];
    const write = (): void => {
      entry ??= this.#zip.open(name);
      for (const chunk of ahead.splice(0)) entry.write(chunk);
    };
    let received = 0;
    try {
      for await (const chunk of this.#source.parts(file)) {
        ahead.push(chunk);
        received += chunk.length;
        if (received > CHECKED_AHEAD_BYTES) write();
        if (this.#zip.waitingBytes >= CHUNK_BYTES) yield this.#zip.drain();
      }
      write();
      this.#list(file, name);
    } catch (error) {
      if (!hasCode(error, ...FILE_FAULTS)) throw error;
      this.#leaveOut(file, error.code, entry && name);
    }
    entry?.close();
  }

  #list({ base64: _base64, ...facts }: ReadableFile, name: string): void {
    this.counts[facts.kind]++;
    this.index.append(`${JSON.stringify({ file: name, ...facts })}\n`);
  }

  #leaveOut({ kind, id, revision }: ArchiveFile, reason: string, brokenFile?: string): void {
    const item = { kind, id, revision, reason, brokenFile };
    if (this.counts.unreadable++ < LEFT_OUT_SHOWN) this.leftOut.push(item);
    this.index.append(`${JSON.stringify({ leftOut: true, ...item })}\n`);
  }
}

/** The bytes of a store's archive. An error comes before the zip's directory, so what had arrived does not open. */
export async function* writeArchive(
  call: Call,
  store: string,
  newHash: NewHash,
): AsyncGenerator<Uint8Array, ArchiveSummary> {
  const publicKeys = await call("jwks", {});
  const { copy, generation, at } = await call("startArchive", { store });
  const source = new ArchiveSource(call, store, copy, newHash);
  const zip = new ZipWriter(Date.now());
  const packer = new Packer(zip, source);
  yield* packer.pack(source.records());
  const artifacts = await source.artifacts();
  if (artifacts) yield* packer.pack(artifacts);

  const { counts, leftOut, index } = packer;
  const summary: ArchiveSummary = {
    format: ARCHIVE_FORMAT,
    store,
    copy,
    generation,
    startedAt: at,
    documents: counts.document,
    pdfs: counts.pdf,
    messages: counts.message,
    artifacts: counts.artifact,
    artifactsWithheld: artifacts === undefined,
    unreadable: counts.unreadable,
    leftOut,
  };
  const addText = (name: string, text: string): void => zip.add(name, new TextEncoder().encode(text), true);
  zip.addDeferred(index);
  addText("jwks.json", `${JSON.stringify(publicKeys, null, 2)}\n`);
  addText("README.txt", readme(summary));
  addText("summary.json", `${JSON.stringify(summary, null, 2)}\n`);
  yield* zip.end();
  return summary;
}
