import { z } from "zod";
import { copyFacts, documentId, messageId, signerId, trailEvent } from "../../../features/evidence/formats.ts";
import {
  DOCUMENT_OUTCOMES,
  MESSAGE_CHANNELS,
  MESSAGE_KINDS,
  REDACTION_REASONS,
  SIGNATURE_METHODS,
  VERDICTS,
} from "../../../features/evidence/vocabulary.ts";
import { digest, store, time } from "../../../kernel/common/schemas.ts";
import { reference } from "../../../store/access/schemas.ts";

export const inDocumentPath = { store, document: documentId };
export const inMessagePath = { store, message: messageId };

const redaction = z.object({ redactedAt: time, reason: z.enum(REDACTION_REASONS), jws: z.string() }).optional();

const standing = {
  id: z.string(),
  state: z.enum(["open", ...DOCUMENT_OUTCOMES]),
  createdAt: time,
  finishedAt: time.optional(),
  exempt: z.boolean(),
  redaction,
};

export const documentSummary = z.object({ ...standing, signers: z.int(), signatures: z.int() });

const optionalText = z.string().optional();

export const documentRecord = z.object({
  ...standing,
  documentHash: digest,
  signers: z.array(z.object({ id: signerId, method: z.enum(SIGNATURE_METHODS).optional(), signedAt: time.optional() })),
  trail: z.array(trailEvent),
  certificate: z.object({ code: z.string(), hash: digest, sdJwt: z.string() }).optional(),
  sealedCopy: copyFacts.optional(),
  redactedCopy: copyFacts.optional(),
  personal: z
    .object({
      title: z.string(),
      text: z.string(),
      signers: z.array(z.object({ id: signerId, name: z.string(), address: z.string() })),
      reference: reference.describe("A copy that depends on this goes with the redaction"),
      particulars: z.array(
        z.object({
          sequence: z.int(),
          typedName: optionalText,
          signatureImage: optionalText,
          photograph: optionalText,
          ipAddress: optionalText,
          userAgent: optionalText,
          note: optionalText,
        }),
      ),
      redactionNotes: z.array(z.string()),
    })
    .optional(),
});

export const messageSummary = z.object({
  id: z.string(),
  kind: z.enum(MESSAGE_KINDS),
  channel: z.enum(MESSAGE_CHANNELS),
  document: optionalText,
  createdAt: time,
  deliveredAt: time.optional(),
  redaction,
});

export const messageRecord = messageSummary.extend({
  personal: z.object({ to: z.string(), title: optionalText, body: z.string() }).optional(),
});

export const verdict = z.object({
  status: z.enum(VERDICTS),
  summary: z.string(),
  agrees: z.array(z.string()),
  disagrees: z.array(z.string()),
  removed: z.array(z.string()),
  redactedAt: time.optional(),
  certified: z
    .object({
      code: z.string(),
      documentHash: digest,
      certificateHash: digest,
      outcome: z.enum(DOCUMENT_OUTCOMES),
      finishedAt: time,
      signers: z.int(),
      signatures: z.int(),
    })
    .optional(),
  proof: z.object({ certificate: z.string(), redaction: optionalText }).optional(),
  referral: optionalText,
});
