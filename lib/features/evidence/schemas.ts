import { z } from "zod";
import { REQUEST_STATUSES } from "../../forget/requests/status.ts";
import { digest, time } from "../../kernel/common/schemas.ts";
import { hold } from "../../storage/journal/schemas.ts";
import { reference } from "../../store/access/schemas.ts";
import { copyFacts, signerId, trailEvent } from "./formats.ts";
import {
  DOCUMENT_OUTCOMES,
  MESSAGE_CHANNELS,
  MESSAGE_KINDS,
  PUBLIC_REASONS,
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

export const pendingRedaction = z.object({
  request: z.string(),
  status: z.enum(REQUEST_STATUSES),
  reason: z.enum(REDACTION_REASONS),
  requestedBy: z.string(),
  requestedAt: time,
});

const pending = z
  .array(pendingRedaction)
  .optional()
  .describe("The open requests that ask for its redaction. The role `read` alone is not shown them.");

export const foundDocument = documentSummary.extend({
  personal: documentContent.omit({ text: true }).optional().describe("For the role `read`, until the redaction"),
  pending,
});

export const foundDocuments = z.object({
  items: z.array(foundDocument),
  searched: z.int().describe("How many documents this call looked at"),
  unreadable: z.int().describe("Those of them that are damaged or lost, and may match although they are not listed"),
  next: optionalText.describe("Older documents remain. Go on with this as `after`, even if `items` is empty."),
});

/** A record without its personal part and its disclosures. */
const documentEvidence = documentRecord.omit({ personal: true, certificate: true }).extend({
  certificate: documentRecord.shape.certificate.unwrap().omit({ sdJwt: true }).optional(),
});

export const documentTrail = documentEvidence.extend({
  pending,
  holds: z.array(hold).optional().describe("The legal holds that keep it. The role `read` alone is not shown them."),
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
  summary: z.string().describe("It starts with the outcome, unless the document was completed"),
  notes: z.array(z.string()).describe("What the answer means, and what it does not show, in sentences"),
  agrees: z.array(z.string()),
  disagrees: z.array(z.string()),
  removed: z.array(z.string()),
  redactedAt: time.optional(),
  redactedFor: z.enum(PUBLIC_REASONS).optional().describe("`decision` is any reason but the other three"),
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
  document: documentEvidence,
  parties: z
    .array(z.object({ signer: signerId, certificate: z.string() }))
    .describe("Each party's own certificate, with their disclosures, for the application to hand over"),
});

export const signerLink = z.object({ token: z.string(), expiresAt: time });
