import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict, invalid, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { reading } from "../../store/access/access.ts";
import { currentReference } from "../../store/access/references.ts";
import { certificateClaimsOf, joinCertificate, presentTo, type TrailClaims } from "./certificate.ts";
import type { CopyFacts, PersonalPiece, TrailEvent } from "./formats.ts";
import { evidenceId, OPENING, personalId } from "./names.ts";
import { redactionOf } from "./redaction-record.ts";
import type * as schemas from "./schemas.ts";
import { findPiece, parsePiece, readJsonPiece, readPiece, readPieces, referenceTo } from "./slots.ts";
import { closingEventOf, loadTrail, signersOf, type Trail } from "./trail.ts";

export type PersonalPart = Inferred<typeof schemas.personalPart>;

/** All that a store holds of a document, but for the bytes of its PDFs. It has no secret in it. */
export type DocumentRecord = Inferred<typeof schemas.documentRecord>;

/** What a certificate says of this trail. Nothing, while it is open. */
export function trailClaims(trail: Trail): TrailClaims | undefined {
  const ending = closingEventOf(trail);
  return (
    ending && {
      document: trail.document,
      documentHash: at(trail.events, 0).bodyHash,
      outcome: ending.kind,
      finishedAt: ending.at,
      events: trail.events.length,
      trailHash: at(trail.hashes, trail.hashes.length - 1),
      signers: signersOf(trail),
    }
  );
}

async function loadPersonal(image: ImageReader, { document, events }: Trail): Promise<PersonalPart | undefined> {
  const root = await findPiece(image, personalId(document, OPENING));
  if (!root) return undefined;
  const read = async ({ sequence }: TrailEvent): Promise<PersonalPiece & { sequence: number }> => ({
    sequence,
    ...(await readJsonPiece<PersonalPiece>(image, personalId(document, sequence))),
  });
  const [pieces, notes] = await Promise.all([
    pMap(
      events.filter(({ personal }) => personal),
      read,
      { concurrency: 8 },
    ),
    image.revisionsOf(personalId(document, "note")).then((entries) => readPieces(image, entries)),
  ]);
  const { content } = at(pieces, 0);
  return (
    content && {
      ...content,
      reference: currentReference(image.head, referenceTo(root)),
      particulars: pieces.flatMap(({ sequence, particulars }) => (particulars ? { sequence, ...particulars } : [])),
      redactionNotes: notes.map((bytes) => parsePiece<{ note: string }>(bytes).note),
    }
  );
}

/** With `evidenceOnly`, no personal piece is read. */
export async function loadDocument(
  image: ImageReader,
  trail: Trail,
  { evidenceOnly = false } = {},
): Promise<DocumentRecord> {
  const { document: id, events } = trail;
  const [personal, certificate, secrets, sealedCopy, redactedCopy, redaction] = await Promise.all([
    evidenceOnly ? undefined : loadPersonal(image, trail),
    readPiece(image, evidenceId(id, "certificate")),
    evidenceOnly ? undefined : readJsonPiece<{ disclosures: string[] }>(image, personalId(id, "certificate")),
    readJsonPiece<CopyFacts>(image, evidenceId(id, "sealed-copy")),
    readJsonPiece<CopyFacts>(image, evidenceId(id, "redacted-copy")),
    readPiece(image, evidenceId(id, "redaction")),
  ]);
  const jwt = certificate?.toString();
  const opening = at(events, 0);
  const ending = closingEventOf(trail);
  return {
    id,
    state: ending?.kind ?? "open",
    createdAt: opening.at,
    finishedAt: ending?.at,
    exempt: opening.exempt === true,
    documentHash: opening.bodyHash,
    signers: signersOf(trail),
    trail: events,
    certificate: jwt
      ? {
          code: certificateClaimsOf(jwt).code,
          hash: sha256(jwt),
          sdJwt: joinCertificate(jwt, secrets?.disclosures ?? []),
        }
      : undefined,
    sealedCopy,
    redactedCopy,
    redaction: redaction && redactionOf(redaction),
    personal,
  };
}

export async function readDocument(image: ImageReader, document: string): Promise<DocumentRecord> {
  return loadDocument(image, await loadTrail(image, document));
}

export function getDocument(ctx: Context, store: string, document: string): Promise<DocumentRecord> {
  return reading(ctx, store, (image) => readDocument(image, document));
}

/** The record as if it had no personal part. */
export function getEvidence(ctx: Context, store: string, document: string): Promise<DocumentRecord> {
  return reading(ctx, store, async (image) =>
    loadDocument(image, await loadTrail(image, document), { evidenceOnly: true }),
  );
}

export function unfinished(document: string): Error {
  return conflict("unfinished", `Document ${document} can still be signed.`, {
    next: "Record its outcome first: completed, declined, expired or void.",
  });
}

export function requireCertificate({ id, certificate }: DocumentRecord): NonNullable<DocumentRecord["certificate"]> {
  if (!certificate) throw unfinished(id);
  return certificate;
}

export function requireSigner({ id, signers }: DocumentRecord, signer: string): void {
  if (!signers.some((each) => each.id === signer)) {
    throw invalid("unknown_signer", `Document ${id} has no signer ${signer}.`);
  }
}

export function refuseIfRedacted({ id, redaction }: DocumentRecord): void {
  if (!redaction) return;
  throw refused("redacted", `Document ${id} was redacted on ${new Date(redaction.redactedAt).toISOString()}.`);
}

/** The certificate with one party's own disclosures. */
export function partyCertificate(record: DocumentRecord, signer: string): Promise<string> {
  requireSigner(record, signer);
  refuseIfRedacted(record);
  return presentTo(requireCertificate(record).sdJwt, signer);
}
