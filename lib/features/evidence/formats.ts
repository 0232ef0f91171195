import { z } from "zod";
import { DIGEST_PATTERN } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { idPattern } from "./names.ts";
import type * as schemas from "./schemas.ts";
import { EVENT_DETAILS, EVENT_KINDS, MESSAGE_CHANNELS, MESSAGE_KINDS, SIGNATURE_METHODS } from "./vocabulary.ts";

export const EVIDENCE_FORMAT = 1;

export const documentId = z.string().regex(idPattern("doc"), "Expected the id of a document");
export const messageId = z.string().regex(idPattern("msg"), "Expected the id of a message");
export const signerId = z.string().regex(idPattern("sig"), "Expected the id of a signer");
export const fingerprint = z.string().regex(DIGEST_PATTERN, "Expected SHA-256, as 64 lowercase hex digits");

const format = z.literal(EVIDENCE_FORMAT);
const at = z.int();
/** The caller's opaque stand-in, or `policy:<name>`. */
const by = z.string().regex(/^[\w.:-]{1,64}$/);

// Evidence. Each is parsed on its way into the store, so nothing but these fields can get there.

export const trailEvent = z.strictObject({
  format,
  id: z.string().regex(idPattern("evt")),
  sequence: z.int().min(1),
  kind: z.enum(EVENT_KINDS),
  at,
  by,
  bodyHash: fingerprint,
  previous: fingerprint.nullable().describe("The hash of the event before"),
  signer: signerId.optional(),
  method: z.enum(SIGNATURE_METHODS).optional(),
  detail: z.enum(EVENT_DETAILS).optional(),
  personal: fingerprint.optional().describe("The hash of the event's personal piece, which is salted"),
  signers: z.array(signerId).optional().describe("On the first event"),
  exempt: z.boolean().optional().describe("On the first event: the sweep leaves this document alone"),
});
export type TrailEvent = Inferred<typeof trailEvent>;

export const copyFacts = z.strictObject({ format, hash: fingerprint, size: z.int(), madeAt: at });
export type CopyFacts = z.infer<typeof copyFacts>;

export const messageFacts = z.strictObject({
  format,
  kind: z.enum(MESSAGE_KINDS),
  channel: z.enum(MESSAGE_CHANNELS),
  at,
  by,
  document: documentId.optional(),
});
export type MessageFacts = z.infer<typeof messageFacts>;

export const deliveryFacts = z.strictObject({ format, at, by });
export type DeliveryFacts = z.infer<typeof deliveryFacts>;

// The personal part.

export type DocumentContent = Inferred<typeof schemas.documentContent>;

/** Images are base64. */
export type EventParticulars = Inferred<typeof schemas.eventParticulars>;

/** What the personal piece of an event can hold: the first has `content`, and any other `particulars`. */
export interface PersonalPiece {
  readonly content?: DocumentContent | undefined;
  readonly particulars?: EventParticulars | undefined;
}

export type MessageContent = Inferred<typeof schemas.messageContent>;
