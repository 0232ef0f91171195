import { Readable } from "node:stream";
import { z } from "zod";
import { downloadPdf } from "../../../features/evidence/downloads.ts";
import * as events from "../../../features/evidence/events.ts";
import * as finish from "../../../features/evidence/finish.ts";
import { documentId, messageId, signerId, trailEvent } from "../../../features/evidence/formats.ts";
import { documentInput, eventInput, note, outcomeInput } from "../../../features/evidence/inputs.ts";
import * as listing from "../../../features/evidence/listing.ts";
import * as records from "../../../features/evidence/record.ts";
import * as redaction from "../../../features/evidence/redact.ts";
import { documentRecord, documentSummary, finishedDocument, signerLink } from "../../../features/evidence/schemas.ts";
import { issueLink } from "../../../features/evidence/signer-links.ts";
import { DOCUMENT_OUTCOMES, MANUAL_REASONS } from "../../../features/evidence/vocabulary.ts";
import { linkLimit } from "../../../features/retention/demo-links.ts";
import { requestView } from "../../../forget/requests/schemas.ts";
import { hasRole } from "../../../kernel/access/roles.ts";
import { at } from "../../../kernel/common/collections.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { DAY_SECONDS } from "../../../kernel/common/time.ts";
import { identifier } from "../../../store/identifiers/schemas.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { byteStream, pageLimit } from "../schemas/common.ts";
import { inDocumentPath } from "../schemas/evidence.ts";
import { replayRequest } from "./request-access.ts";

export const createDocument = defineOperation({
  summary: "Records a document that is to be signed, with its signers",
  method: "POST",
  path: "/stores/{store}/documents",
  access: ["write"],
  input: documentInput.extend({ store }),
  output: documentRecord,
  handler: (ctx, caller, { store, ...input }) => events.createDocument(ctx, store, input, caller.principal),
  replay: { remember: ({ id }) => id, recall: (ctx, { store }, id) => records.getDocument(ctx, store, id) },
});

export const recordEvent = defineOperation({
  summary: "Appends an event, such as a signature, to a document's trail",
  method: "POST",
  path: "/stores/{store}/documents/{document}/events",
  access: ["write"],
  input: eventInput.extend(inDocumentPath),
  output: trailEvent,
  handler: (ctx, caller, { store, document, ...input }) =>
    events.recordEvent(ctx, store, document, input, caller.principal),
  replay: {
    remember: ({ sequence }) => String(sequence),
    recall: async (ctx, { store, document }, sequence) =>
      at((await records.getDocument(ctx, store, document)).trail, Number(sequence) - 1),
  },
});

export const finishDocument = defineOperation({
  summary: "Closes a document as completed, declined or expired, and issues its certificate",
  method: "POST",
  path: "/stores/{store}/documents/{document}/finish",
  access: ["write"],
  input: outcomeInput.extend({ ...inDocumentPath, outcome: z.enum(DOCUMENT_OUTCOMES).exclude(["void"]) }),
  output: finishedDocument,
  handler: (ctx, caller, { store, document, ...input }) =>
    finish.finishDocument(ctx, store, document, input, caller.principal),
});

export const voidDocument = defineOperation({
  summary: "Closes a document that can still be signed as void, and issues its certificate",
  method: "POST",
  path: "/stores/{store}/documents/{document}/void",
  access: ["void"],
  input: outcomeInput.omit({ outcome: true, signer: true }).extend(inDocumentPath),
  output: finishedDocument,
  async handler(ctx, caller, { store, document, ...input }) {
    const voided = await finish.finishDocument(ctx, store, document, { ...input, outcome: "void" }, caller.principal);
    // The role `void` alone does not allow seeing the parties' names.
    return hasRole(caller, store, "read", "write") ? voided : { ...voided, parties: [] };
  },
});

export const getDocument = defineOperation({
  summary: "Gives a document's whole record: its trail, its certificate, and its personal part until it is redacted",
  method: "GET",
  path: "/stores/{store}/documents/{document}",
  access: ["read"],
  input: z.object(inDocumentPath),
  output: documentRecord,
  handler: (ctx, _caller, { store, document }) => records.getDocument(ctx, store, document),
});

export const listDocuments = defineOperation({
  summary: "Lists a store's documents, or one signer's, oldest first",
  method: "POST",
  path: "/stores/{store}/documents/list",
  access: ["read", "void", "audit"],
  input: z.strictObject({ store, subject: identifier.optional(), after: documentId.optional(), limit: pageLimit }),
  output: z.object({ items: z.array(documentSummary), next: z.string().optional() }),
  handler: (ctx, _caller, { store, subject, ...query }) =>
    subject === undefined
      ? listing.listDocuments(ctx, store, query)
      : listing.documentsAbout(ctx, store, subject, query),
});

export const downloadCopy = defineOperation({
  summary: "Gives a finished document's sealed PDF, recorded as an outside copy, or else the redacted one",
  method: "GET",
  path: "/stores/{store}/documents/{document}/pdf",
  access: ["read"],
  input: z.object(inDocumentPath),
  output: byteStream,
  handler: async (ctx, caller, { store, document }) =>
    Readable.from([(await downloadPdf(ctx, store, document, caller.principal)).pdf]),
});

export const createSignerLink = defineOperation({
  summary: "Signs a token with which one signer fetches the PDF and their certificate",
  method: "POST",
  path: "/stores/{store}/documents/{document}/links",
  access: ["read"],
  input: z.strictObject({
    ...inDocumentPath,
    signer: signerId,
    seconds: z
      .int()
      .min(1)
      .max(90 * DAY_SECONDS)
      .default(7 * DAY_SECONDS)
      .describe("In a demo store, a link lasts a day at most"),
  }),
  output: signerLink,
  handler: (ctx, _caller, { seconds, ...grant }) => issueLink(ctx, grant, seconds, linkLimit),
});

export const redact = defineOperation({
  summary: "Removes the personal part of finished documents, and of messages. The evidence stays.",
  method: "POST",
  path: "/stores/{store}/redact",
  access: ["void"],
  input: z.strictObject({
    store,
    records: z
      .array(z.union([documentId, messageId], "Expected the id of a document or a message"))
      .min(1)
      .max(MAX_BATCH),
    reason: z.enum(MANUAL_REASONS),
    note: note.optional().describe("Free text, which goes with the personal part"),
  }),
  output: requestView,
  handler: (ctx, caller, { store, records, reason, note }) =>
    redaction.redact(ctx, store, { by: caller.principal, records: records.map((id) => ({ id, reason, note })) }),
  replay: replayRequest,
});
