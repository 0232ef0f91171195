import { z } from "zod";
import { issueInWords } from "../../kernel/common/issue-words.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { documentId, fingerprint, signerId } from "./formats.ts";
import {
  DOCUMENT_OUTCOMES,
  EVENT_DETAILS,
  MESSAGE_CHANNELS,
  MESSAGE_KINDS,
  PROGRESS_KINDS,
  SIGNATURE_METHODS,
} from "./vocabulary.ts";

const MAX_SIGNERS = 50;
export const MAX_EVENTS = 500;
const MAX_TEXT_CHARACTERS = 200_000;
/** Of all a document's images together, as base64. Its sealed copy then fits in a Lambda's answer. */
export const MAX_IMAGES_BYTES = 3 * 2 ** 20;

const text = (characters: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(characters)
    .refine((value) => !/\p{Surrogate}/u.test(value), "Expected text that UTF-8 can hold");

const line = text(300);
const image = z.base64().min(1).max(MAX_IMAGES_BYTES).describe("A PNG or JPEG");
const subject = line.optional().describe("The identifier by which this person is erased. Default: their address.");
const dependencies = z
  .array(z.object({ id: z.string(), revision: fingerprint, store: z.string().optional() }))
  .max(100)
  .optional()
  .describe("Artifacts that the text derives from. Forgetting one redacts this record.");

export const note = text(2000);

export const documentInput = z.strictObject({
  title: line,
  text: text(MAX_TEXT_CHARACTERS),
  signers: z
    .array(z.strictObject({ name: line, address: line, subject }))
    .min(1)
    .max(MAX_SIGNERS),
  exempt: z.boolean().optional().describe("The sweep leaves it alone for the life of the account"),
  dependencies,
});
export type DocumentInput = z.infer<typeof documentInput>;

const eventFields = {
  signer: signerId.optional(),
  detail: z.enum(EVENT_DETAILS).optional(),
  particulars: z
    .strictObject({
      typedName: line.optional(),
      signatureImage: image.optional(),
      photograph: image.optional(),
      ipAddress: line.optional(),
      userAgent: text(1000).optional(),
      note: note.optional(),
    })
    .optional()
    .describe("Kept in the personal part, and removed by a redaction"),
};

export const eventInput = z.strictObject({
  kind: z.enum(PROGRESS_KINDS),
  method: z.enum(SIGNATURE_METHODS).optional(),
  bodyHash: fingerprint.optional().describe("SHA-256 of the text that was shown. Any but the document's is refused."),
  ...eventFields,
});
export type EventInput = z.infer<typeof eventInput>;

export const outcomeInput = z.strictObject({ outcome: z.enum(DOCUMENT_OUTCOMES), ...eventFields });
export type OutcomeInput = z.infer<typeof outcomeInput>;

export const messageInput = z.strictObject({
  kind: z.enum(MESSAGE_KINDS),
  channel: z.enum(MESSAGE_CHANNELS).default("email"),
  document: documentId.optional().describe("Redacting this document takes the message too"),
  to: line,
  subject,
  title: line.optional(),
  body: text(MAX_TEXT_CHARACTERS),
  delivered: z.boolean().optional(),
});
export type MessageInput = z.input<typeof messageInput>;

export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { error: issueInWords });
  if (result.success) return result.data;
  throw invalid("invalid_input", `The record is not valid.\n${z.prettifyError(result.error)}`);
}
