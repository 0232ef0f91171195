// The archive of a store is put together by the client, from these pages and parts.

import { Readable } from "node:stream";
import { z } from "zod";
import { artifactFiles, artifactPart } from "../../../features/archive/artifact-files.ts";
import { recordFiles, recordPart } from "../../../features/archive/record-files.ts";
import { archiveFile } from "../../../features/archive/schemas.ts";
import { documentId, messageId } from "../../../features/evidence/formats.ts";
import { getOutsideCopy, recordOutsideCopy } from "../../../features/outside/copies.ts";
import { assertDownloadOpen } from "../../../features/retention/download-window.ts";
import { digest, generation, store, time } from "../../../kernel/common/schemas.ts";
import { invalid } from "../../../kernel/errors/errors.ts";
import { bareReference } from "../../../kernel/graft/schemas.ts";
import type { Context } from "../../../kernel/ports/context.ts";
import { enter } from "../../../storage/journal/gate.ts";
import { defineOperation } from "../definition/operation.ts";
import { byteStream } from "../schemas/common.ts";

const inArchive = z.strictObject({ store, copy: z.string().describe("The id that starting the archive gave") });
const recordId = z.union([documentId, messageId], "Expected the id of a document or a message");
const offset = z.int().min(0).describe("A part is the 3 MiB from here on, or what is left");

/** Refuses unless the archive is on record as an outside copy, so that receipts list every download. */
async function assertRecorded(ctx: Context, store: string, copy: string, orKind?: "subject-export"): Promise<void> {
  const { kind, destroyed } = await getOutsideCopy(ctx, store, copy);
  if ((kind === "archive" || kind === orKind) && !destroyed) return;
  throw invalid("not_an_archive", `Copy ${copy} is not an archive, or is marked as destroyed. Start a new one.`);
}

async function assertRecordsOpen(ctx: Context, store: string, copy: string): Promise<void> {
  await Promise.all([assertRecorded(ctx, store, copy), assertDownloadOpen(ctx, store)]);
}

export const startArchive = defineOperation({
  summary: "Records an archive of the store as an outside copy, until a closed account's 30 days end",
  method: "POST",
  path: "/stores/{store}/archive",
  access: ["admin"],
  input: z.strictObject({ store }),
  output: z.object({ copy: z.string(), generation, at: time }),
  async handler(ctx, caller, { store }) {
    await assertDownloadOpen(ctx, store);
    const { generation } = await enter(ctx, store);
    const { id, at } = await recordOutsideCopy(ctx, store, { kind: "archive", generation, by: caller.principal });
    return { copy: id, generation, at };
  },
});

export const archiveRecords = defineOperation({
  summary: "Gives a page of an archive's documents, their PDFs, and messages",
  method: "POST",
  path: "/stores/{store}/archive/records",
  access: ["admin"],
  input: inArchive.extend({ after: recordId.optional() }),
  output: z.object({ items: z.array(archiveFile), next: z.string().optional() }),
  async handler(ctx, _caller, { store, copy, after }) {
    await assertRecordsOpen(ctx, store, copy);
    return recordFiles(ctx, store, after);
  },
});

export const archiveRecordPart = defineOperation({
  summary: "Gives a part of a record or a PDF that was too large for its page",
  method: "POST",
  path: "/stores/{store}/archive/records/part",
  access: ["admin"],
  input: inArchive.extend({ id: recordId, sha256: digest, offset }),
  output: byteStream,
  async handler(ctx, _caller, { store, copy, id, sha256, offset }) {
    await assertRecordsOpen(ctx, store, copy);
    return Readable.from([await recordPart(ctx, store, id, sha256, offset)]);
  },
});

export const archiveArtifacts = defineOperation({
  summary: "Gives a page of an archive's ordinary artifacts",
  method: "POST",
  path: "/stores/{store}/archive/artifacts",
  access: ["read"],
  input: inArchive.extend({ after: bareReference.optional() }),
  output: z.object({ items: z.array(archiveFile), next: bareReference.optional() }),
  async handler(ctx, _caller, { store, copy, after }) {
    await assertRecorded(ctx, store, copy);
    return artifactFiles(ctx, store, after);
  },
});

export const archiveArtifactPart = defineOperation({
  summary:
    "Gives a part of a payload that was too large for its page, for an archive or a person's export. Check the whole against its sha256",
  method: "POST",
  path: "/stores/{store}/archive/artifacts/part",
  access: ["read"],
  input: inArchive.extend({ ...bareReference.shape, offset }),
  output: byteStream,
  async handler(ctx, _caller, { store, copy, id, revision, offset }) {
    await assertRecorded(ctx, store, copy, "subject-export");
    return Readable.from([await artifactPart(ctx, store, { id, revision }, offset)]);
  },
});
