import type { Inferred } from "../../kernel/common/inferred.ts";
import { notFound } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { reading } from "../../store/access/access.ts";
import {
  type DeliveryFacts,
  deliveryFacts,
  EVIDENCE_FORMAT,
  type MessageContent,
  type MessageFacts,
  messageFacts,
} from "./formats.ts";
import { checked, type MessageInput, messageInput } from "./inputs.ts";
import { evidenceId, idPattern, newId, OPENING, personalId } from "./names.ts";
import { redactionOf } from "./redaction-record.ts";
import type * as schemas from "./schemas.ts";
import {
  fillSlot,
  findPiece,
  jsonBytes,
  openRecord,
  readJsonPiece,
  readPiece,
  referenceTo,
  type Slot,
} from "./slots.ts";
import { requireRoot, unknownDocument } from "./trail.ts";

/** The number of a message's second and last event. */
export const DELIVERY = 2;

export type MessageSummary = Inferred<typeof schemas.messageSummary>;

export type MessageRecord = Inferred<typeof schemas.messageRecord>;

export function summarizeMessage(
  id: string,
  { kind, channel, document, at }: MessageFacts,
  delivery: DeliveryFacts | undefined,
  redaction: Buffer | undefined,
): MessageSummary {
  const deliveredAt = delivery?.at;
  return { id, kind, channel, document, createdAt: at, deliveredAt, redaction: redaction && redactionOf(redaction) };
}

export async function requireMessage(image: ImageReader, id: string): Promise<MessageFacts> {
  const facts = idPattern("msg").test(id) && (await readJsonPiece<MessageFacts>(image, evidenceId(id, OPENING)));
  if (!facts) throw notFound("unknown_message", `Store ${image.head.store} has no message ${id}.`);
  return facts;
}

export async function readMessage(image: ImageReader, id: string): Promise<MessageRecord> {
  const facts = await requireMessage(image, id);
  const [delivery, redaction, personal] = await Promise.all([
    readJsonPiece<DeliveryFacts>(image, evidenceId(id, DELIVERY)),
    readPiece(image, evidenceId(id, "redaction")),
    readJsonPiece<{ content: MessageContent }>(image, personalId(id, OPENING)),
  ]);
  return { ...summarizeMessage(id, facts, delivery, redaction), personal: personal?.content };
}

export function getMessage(ctx: Context, store: string, id: string): Promise<MessageRecord> {
  return reading(ctx, store, (image) => readMessage(image, id));
}

/** Starts the message's retention period. Saying it again keeps the first time. */
export async function markDelivered(ctx: Context, store: string, message: string, by: string): Promise<MessageRecord> {
  const id = evidenceId(message, DELIVERY);
  await fillSlot(ctx, store, async (image) => {
    await requireMessage(image, message);
    if (await findPiece(image, id)) return undefined;
    const facts = deliveryFacts.parse({ format: EVIDENCE_FORMAT, at: Math.floor(ctx.clock.now()), by });
    return { ids: [id], pieces: [{ id, payload: jsonBytes(facts) }] };
  });
  return getMessage(ctx, store, message);
}

/** Its address, title and body depend on its recipient, and on the personal part of its document. */
export async function recordMessage(
  ctx: Context,
  store: string,
  input: MessageInput,
  by: string,
): Promise<MessageRecord> {
  const { kind, channel, document, to, subject = to, title, body, delivered } = checked(messageInput, input);
  const message = newId(ctx, "msg");
  const at = Math.floor(ctx.clock.now());
  const facts = messageFacts.parse({ format: EVIDENCE_FORMAT, kind, channel, at, by, document });
  const personal = { format: EVIDENCE_FORMAT, salt: ctx.random(16).toString("hex"), content: { to, title, body } };
  const slotAfter = (dependencies: Reference[]): Slot => {
    const pieces = [
      { id: evidenceId(message, OPENING), payload: jsonBytes(facts) },
      { id: personalId(message, OPENING), payload: jsonBytes(personal), dependencies, about: [subject] },
    ];
    return { ids: pieces.map(({ id }) => id), pieces };
  };
  if (document) {
    await fillSlot(ctx, store, async (image) => {
      if (await findPiece(image, evidenceId(message, OPENING))) return undefined;
      if (!(await findPiece(image, evidenceId(document, OPENING)))) throw unknownDocument(store, document);
      return slotAfter([referenceTo(await requireRoot(image, document))]);
    });
  } else await openRecord(ctx, store, slotAfter([]));
  return delivered ? markDelivered(ctx, store, message, by) : getMessage(ctx, store, message);
}
