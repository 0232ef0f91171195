import { conflict } from "../../kernel/errors/errors.ts";
import type { Call } from "../transports/transport.ts";
import type { NewHash } from "./source.ts";
import type { ArchiveSummary } from "./summary.ts";

/** The bytes of one zip. Each loop over it makes a new download. */
export interface ArchiveDownload extends AsyncIterable<Uint8Array> {
  /** What the zip has and what it lacks. It throws until the last byte has been read. */
  summary(): ArchiveSummary;
}

export function archiveDownload(call: Call, store: string, newHash: NewHash): ArchiveDownload {
  let summary: ArchiveSummary | undefined;
  return {
    async *[Symbol.asyncIterator]() {
      summary = undefined;
      summary = yield* (await import("./write-archive.ts")).writeArchive(call, store, newHash);
    },
    summary() {
      if (summary) return summary;
      throw conflict("archive_unfinished", "The archive has not been read to its end, so it is not whole.");
    },
  };
}
