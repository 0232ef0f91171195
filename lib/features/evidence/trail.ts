import { at } from "../../kernel/common/collections.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { type ForgetgateError, notFound, refused } from "../../kernel/errors/errors.ts";
import type { Located } from "../../storage/catalog/entry.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { EVIDENCE_FORMAT, type PersonalPiece, type TrailEvent, trailEvent } from "./formats.ts";
import { evidenceId, idPattern, OPENING, personalId } from "./names.ts";
import type * as schemas from "./schemas.ts";
import { findPiece, jsonBytes, type NewPiece, parsePiece, readPieces, type Slot } from "./slots.ts";
import { type DocumentOutcome, isOutcome } from "./vocabulary.ts";

/** Events are looked up by number, this many at a time. */
const LOOKAHEAD = 8;

export interface Trail {
  readonly document: string;
  readonly events: readonly TrailEvent[];
  /** Of each event's stored bytes. The last one commits to them all. */
  readonly hashes: readonly Digest[];
}

export async function findTrail(image: ImageReader, document: string): Promise<Trail> {
  const entries: Located[] = [];
  for (let first = OPENING; entries.length === first - 1; first += LOOKAHEAD) {
    const ids = Array.from({ length: LOOKAHEAD }, (_, index) => evidenceId(document, first + index));
    for (const entry of await Promise.all(ids.map((id) => findPiece(image, id)))) {
      if (!entry) break;
      entries.push(entry);
    }
  }
  const events = (await readPieces(image, entries)).map(parsePiece<TrailEvent>);
  return { document, events, hashes: entries.map(({ content }) => content) };
}

export function unknownDocument(store: string, document: string): ForgetgateError {
  return notFound("unknown_document", `Store ${store} has no document ${document}.`);
}

export async function loadTrail(image: ImageReader, document: string): Promise<Trail> {
  const trail = idPattern("doc").test(document) ? await findTrail(image, document) : undefined;
  if (!trail?.events.length) throw unknownDocument(image.head.store, document);
  return trail;
}

/** The root of a record's personal part, on which whatever is added to that part depends. */
export async function requireRoot(image: ImageReader, record: string): Promise<Located> {
  const root = await findPiece(image, personalId(record, OPENING));
  if (!root) throw refused("redacted", `The personal part of ${record} is gone, so nothing can be added to it.`);
  return root;
}

export function closingEventOf({
  events,
}: Pick<Trail, "events">): (TrailEvent & { kind: DocumentOutcome }) | undefined {
  const last = events.at(-1);
  return last && isOutcome(last.kind) ? { ...last, kind: last.kind } : undefined;
}

export type SignerFacts = Inferred<typeof schemas.signerFacts>;

export function signersOf({ events }: Pick<Trail, "events">): SignerFacts[] {
  return (at(events, 0).signers ?? []).map((id) => {
    const signature = events.find(({ kind, signer }) => kind === "signed" && signer === id);
    return signature ? { id, method: signature.method, signedAt: signature.at } : { id };
  });
}

export type EventFacts = Omit<TrailEvent, "format" | "sequence" | "at" | "previous" | "personal">;

export interface Appended {
  readonly trail: Trail;
  readonly slot: Slot;
}

/** The trail with one more event, and the slot that stores that event together with its personal piece. */
export function withEvent(
  { ctx }: Pick<ImageReader, "ctx">,
  { document, events, hashes }: Trail,
  facts: EventFacts,
  personal?: { readonly piece: PersonalPiece } & Pick<NewPiece, "dependencies" | "about">,
): Appended {
  const sequence = events.length + 1;
  // Without the salt, a guess at a name or an address could be checked against the hash that stays.
  const salted = personal && { format: EVIDENCE_FORMAT, salt: ctx.random(16).toString("hex"), ...personal.piece };
  const personalBytes = salted && jsonBytes(salted);
  const event = trailEvent.parse({
    ...facts,
    format: EVIDENCE_FORMAT,
    sequence,
    // Two machines' clocks can differ, and a trail never runs backwards.
    at: Math.max(Math.floor(ctx.clock.now()), events.at(-1)?.at ?? 0),
    previous: hashes.at(-1) ?? null,
    personal: personalBytes && sha256(personalBytes),
  });
  const payload = jsonBytes(event);
  const pieces: NewPiece[] = [{ id: evidenceId(document, sequence), payload }];
  if (personalBytes) {
    const { dependencies, about } = personal ?? {};
    pieces.push({ id: personalId(document, sequence), payload: personalBytes, dependencies, about });
  }
  // Name the slot by the certificate's ids too, since a racing event with this number could be the one that finishes.
  const ids = [sequence, "certificate" as const].flatMap((piece) => [
    evidenceId(document, piece),
    personalId(document, piece),
  ]);
  return {
    trail: { document, events: [...events, event], hashes: [...hashes, sha256(payload)] },
    slot: { ids, pieces },
  };
}
