import { z } from "zod";
import { digest, time } from "../../kernel/common/schemas.ts";
import { reference } from "../../store/access/schemas.ts";
import { copyFacts, signerId, trailEvent } from "./formats.ts";
import {
  DOCUMENT_OUTCOMES,
  MESSAGE_CHANNELS,
  MESSAGE_KINDS,
  REDACTION_REASONS,
  SIGNATURE_METHODS,
  VERDICTS,
} from "./vocabulary.ts";

export const redaction = z.object({ redactedAt: time, reason: z.enum(REDACTION_REASONS), jws: z.string() });

const standing = {
  id: z.string(),
  state: z.enum(["open", ...DOCUMENT_OUTCOMES]),
  createdAt: time,
  finishedAt: time.optional(),
  exempt: z.boolean(),
  redaction: redaction.optional(),
};

export const documentSummary = z.object({ ...standing, signers: z.int(), signatures: z.int() });

const optionalText = z.string().optional();

export const signerFacts = z.object({
  id: signerId,
  method: z.enum(SIGNATURE_METHODS).optional(),
  signedAt: time.optional(),
});

export const documentContent = z.object({
  title: z.string(),
  text: z.string(),
  signers: z.array(z.object({ id: signerId, name: z.string(), address: z.string() })),
});

export const eventParticulars = z.object({
  typedName: optionalText,
  signatureImage: optionalText.describe("Base64"),
  photograph: optionalText.describe("Base64"),
  ipAddress: optionalText,
  userAgent: optionalText,
  note: optionalText,
});

export const personalPart = documentContent.extend({
  reference: reference.describe("A copy that depends on this goes with the redaction"),
  particulars: z.array(z.object({ sequence: z.int(), ...eventParticulars.shape })),
  redactionNotes: z.array(z.string()).describe("What was written about a redaction that is still to happen"),
});

export const documentRecord = z.object({
  ...standing,
  documentHash: digest,
  signers: z.array(signerFacts),
  trail: z.array(trailEvent),
  certificate: z
    .object({
      code: z.string(),
      hash: digest,
      sdJwt: z.string().describe("It has every disclosure until the redaction, and none after"),
    })
    .optional(),
  sealedCopy: copyFacts.optional(),
  redactedCopy: copyFacts.optional(),
  personal: personalPart.optional(),
});

export const messageSummary = z.object({
  id: z.string(),
  kind: z.enum(MESSAGE_KINDS),
  channel: z.enum(MESSAGE_CHANNELS),
  document: optionalText,
  createdAt: time,
  deliveredAt: time.optional(),
  redaction: redaction.optional(),
});

export const messageContent = z.object({ to: z.string(), title: optionalText, body: z.string() });

export const messageRecord = messageSummary.extend({ personal: messageContent.optional() });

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
    .optional()
    .describe("From a certificate whose signature is genuine"),
  proof: z
    .object({ certificate: z.string(), redaction: optionalText })
    .optional()
    .describe("For an offline check: the certificate without disclosures, and the redaction record without its reason"),
  referral: optionalText,
});

export const finishedDocument = z.object({
  document: documentRecord.omit({ personal: true, certificate: true }).extend({
    certificate: documentRecord.shape.certificate.unwrap().omit({ sdJwt: true }).optional(),
  }),
  parties: z
    .array(z.object({ signer: signerId, certificate: z.string() }))
    .describe("Each party's own certificate, with their disclosures, for the application to hand over"),
});

export const signerLink = z.object({ token: z.string(), expiresAt: time });
