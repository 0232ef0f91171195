import pMap from "p-map";
import { at, sum } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { bareReferences } from "../../store/access/references.ts";
import type { EventParticulars, TrailEvent } from "./formats.ts";
import {
  checked,
  type DocumentInput,
  documentInput,
  type EventInput,
  eventInput,
  MAX_EVENTS,
  MAX_IMAGES_BYTES,
} from "./inputs.ts";
import { newId, OPENING, personalId } from "./names.ts";
import { type DocumentRecord, getDocument } from "./record.ts";
import { fillSlot, findPiece, openRecord, referenceTo } from "./slots.ts";
import {
  type Appended,
  closingEventOf,
  type EventFacts,
  loadTrail,
  requireRoot,
  signersOf,
  type Trail,
  withEvent,
} from "./trail.ts";

/** Records a document, and makes each signer a subject on whom its personal part depends. */
export async function createDocument(
  ctx: Context,
  store: string,
  input: DocumentInput,
  by: string,
): Promise<DocumentRecord> {
  const { title, text, signers: given, exempt, dependencies: sources = [] } = checked(documentInput, input);
  const dependencies = bareReferences(store, sources);
  const about = given.map(({ address, subject }) => subject ?? address);
  const document = newId(ctx, "doc");
  const signers = given.map(({ name, address }) => ({ id: newId(ctx, "sig"), name, address }));
  const facts: EventFacts = {
    id: newId(ctx, "evt"),
    kind: "created",
    by,
    bodyHash: sha256(text),
    signers: signers.map(({ id }) => id),
    exempt: exempt === true,
  };
  const personal = { piece: { content: { title, text, signers } }, dependencies, about };
  await openRecord(ctx, store, withEvent({ ctx }, { document, events: [], hashes: [] }, facts, personal).slot);
  return getDocument(ctx, store, document);
}

const imagesOf = ({ signatureImage, photograph }: EventParticulars = {}): [string, string][] =>
  Object.entries({ "The signature": signatureImage, "The photograph": photograph }).flatMap(([label, image]) =>
    image === undefined ? [] : [[label, image]],
  );

/** Refuses an image that could not be printed. It must happen now, because nothing can be removed from a trail. */
export async function checkImages(particulars: EventParticulars | undefined): Promise<void> {
  for (const [label, image] of imagesOf(particulars)) {
    (await import("../pdf/images.ts")).checkImage(Buffer.from(image, "base64"), label);
  }
}

async function checkRoom(
  image: ImageReader,
  { document, events }: Trail,
  particulars?: EventParticulars,
): Promise<void> {
  const added = sum(imagesOf(particulars), ([, base64]) => base64.length);
  if (added === 0) return;
  const earlier = events.filter(({ sequence, personal }) => sequence > OPENING && personal);
  const entries = await pMap(earlier, ({ sequence }) => findPiece(image, personalId(document, sequence)), {
    concurrency: 8,
  });
  if (added + sum(entries, (entry) => entry?.size ?? 0) <= MAX_IMAGES_BYTES) return;
  throw invalid("limit", `A document's images can take ${MAX_IMAGES_BYTES} bytes of base64 in all. Scale them down.`);
}

/** The next event of a document that is still open, after the checks that every event has to pass. */
export async function nextEvent(
  image: ImageReader,
  trail: Trail,
  facts: Omit<EventFacts, "bodyHash">,
  particulars: EventParticulars | undefined,
): Promise<Appended> {
  const { document, events } = trail;
  const ending = closingEventOf(trail);
  if (ending) throw conflict("already_finished", `Document ${document} is ${ending.kind}, and its trail is closed.`);
  const { bodyHash, signers } = at(events, 0);
  if (facts.signer !== undefined && !signers?.includes(facts.signer)) {
    throw invalid("unknown_signer", `Document ${document} has no signer ${facts.signer}.`);
  }
  const [root] = await Promise.all([requireRoot(image, document), checkRoom(image, trail, particulars)]);
  const personal = particulars && { piece: { particulars }, dependencies: [referenceTo(root)] };
  return withEvent(image, trail, { ...facts, bodyHash }, personal);
}

function checkProgress(trail: Trail, { kind, signer, bodyHash }: EventInput): void {
  const { document, events } = trail;
  if (bodyHash !== undefined && bodyHash !== at(events, 0).bodyHash) {
    throw conflict("body_mismatch", `The text that was shown is not the text of document ${document}.`);
  }
  if (kind === "signed" && signersOf(trail).some(({ id, signedAt }) => id === signer && signedAt !== undefined)) {
    throw conflict("already_signed", `${signer} has already signed document ${document}.`);
  }
  // Signatures and the outcome always fit, so that a busy trail cannot keep a document from finishing.
  if (kind !== "signed" && events.length >= MAX_EVENTS) {
    throw invalid("limit", `A trail takes ${MAX_EVENTS} events, and after that only signatures and an outcome.`);
  }
}

/** Appends to a document's trail. Concurrent events each get a number of their own. */
export async function recordEvent(
  ctx: Context,
  store: string,
  document: string,
  given: EventInput,
  by: string,
): Promise<TrailEvent> {
  const input = checked(eventInput, given);
  const { kind, signer, method, detail, particulars } = input;
  if (kind === "signed" ? !signer || !method : method) {
    throw invalid("invalid_event", "A signature needs its signer and its method, and no other event has a method.");
  }
  await checkImages(particulars);
  const id = newId(ctx, "evt");
  let events: readonly TrailEvent[] = [];
  await fillSlot(ctx, store, async (image) => {
    const trail = await loadTrail(image, document);
    events = trail.events;
    if (events.some((event) => event.id === id)) return undefined;
    const appended = await nextEvent(image, trail, { id, kind, by, signer, method, detail }, particulars);
    checkProgress(trail, input);
    events = appended.trail.events;
    return appended.slot;
  });
  return at(
    events.filter((event) => event.id === id),
    0,
  );
}
