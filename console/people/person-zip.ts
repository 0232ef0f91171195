import { MAX_BATCH, MAX_INLINE_BYTES, MAX_PAYLOADS_BYTES } from "../../lib/app/api/definition/limits.ts";
import type { Bytes } from "../../lib/app/api/definition/operation.ts";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { bytesOfBase64 } from "../../lib/client/archive/base64.ts";
import { ArchiveSource, type NewHash } from "../../lib/client/archive/source.ts";
import { ZipWriter } from "../../lib/client/archive/zip-writer.ts";
import type { PersonExport } from "../../lib/client/methods/access-requests.ts";
import { EXPORT_INDEX, type ExportedFile, exportedFile, exportIndex } from "../../lib/client/methods/export-index.ts";
import type { PersonalRevision } from "../../lib/client/methods/people.ts";
import type { Call } from "../../lib/client/transports/transport.ts";
import { at, runsOf } from "../../lib/kernel/common/collections.ts";

type Answer = OutputOf<"read">["artifacts"][number];

/** The answer to a read of each item, in order. That of a large payload is only its current reference. */
async function* answersFor(call: Call, store: string, items: readonly PersonalRevision[]): AsyncGenerator<Answer> {
  const weigh = ({ size }: PersonalRevision): number =>
    Math.max(size > MAX_INLINE_BYTES ? 0 : size, Math.ceil(MAX_PAYLOADS_BYTES / MAX_BATCH));
  for (const run of runsOf(items, MAX_PAYLOADS_BYTES, weigh)) {
    const references = run.map(({ id, revision, generation }) => ({ id, revision, generation }));
    while (references.length > 0) {
      const { artifacts, answered } = await call("read", { store, references, rebind: true });
      yield* artifacts;
      references.splice(0, answered);
    }
  }
}

/** A person's export as the bytes of one zip. All of it comes through the API, since a page may fetch from nowhere else. */
export async function* personZip(call: Call, store: string, exported: PersonExport, newHash: NewHash): Bytes {
  const { revisions, copy = "", listedAt } = exported;
  const zip = new ZipWriter(listedAt);
  const source = new ArchiveSource(call, store, copy, newHash);
  const files: ExportedFile[] = [];
  const nameNext = (mediaType: string): string => {
    const listed = exportedFile(files.length, at(revisions, files.length), mediaType);
    files.push(listed);
    return listed.file;
  };
  for await (const answer of answersFor(call, store, revisions)) {
    if ("base64" in answer) zip.add(nameNext(answer.mediaType), bytesOfBase64(answer.base64), true);
    else {
      const { reference } = answer;
      const { mediaType, size, sha256 } = await call("describeArtifact", { store, reference });
      const entry = zip.open(nameNext(mediaType));
      for await (const part of source.parts({ kind: "artifact", ...reference, mediaType, size, sha256 })) {
        entry.write(part);
        yield zip.drain();
      }
      entry.close();
    }
    yield zip.drain();
  }
  zip.add(EXPORT_INDEX, new TextEncoder().encode(exportIndex(exported, files)), true);
  yield* zip.end();
}
