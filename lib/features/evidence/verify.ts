import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import { codeOf, failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { reading } from "../../store/access/access.ts";
import { type CertificateClaims, splitCertificate, verifiedClaims } from "./certificate.ts";
import { personalId } from "./names.ts";
import { type Clue, canonicalCode, lookUp } from "./public-index.ts";
import { withoutReason } from "./public-redaction.ts";
import { type DocumentRecord, loadDocument, trailClaims } from "./record.ts";
import { findPiece } from "./slots.ts";
import { findTrail, type Trail } from "./trail.ts";
import { type Checks, isGenuineRedaction, UNKNOWN_CODE, UNKNOWN_FILE, type Verdict, verdictOf } from "./verdict.ts";
import { NOTES } from "./verdict-words.ts";

function checkEvidence(trail: Trail, claims: CertificateClaims): Checks {
  const live = trailClaims(trail);
  const isChained = trail.events.every(({ previous }, index) => previous === (trail.hashes[index - 1] ?? null));
  const signatures = claims.signers.map(({ name: _name, address: _address, ...facts }) => facts);
  return {
    "document hash": live?.document === claims.document && live.documentHash === claims.documentHash,
    "outcome and its time": live?.outcome === claims.outcome && live.finishedAt === claims.finishedAt,
    "signing times and methods": isDeepStrictEqual(live?.signers, signatures),
    trail: isChained && live?.trailHash === claims.trailHash && live.events === claims.events,
  };
}

function checkClue(clue: Clue, { sealedCopy, redactedCopy }: DocumentRecord, claims: CertificateClaims): Checks {
  if ("code" in clue) return { "verification code": canonicalCode(clue.code) === claims.code };
  if (clue.fingerprint === redactedCopy?.hash) return { "fingerprint of the redacted PDF": true };
  return { "fingerprint of the sealed PDF": clue.fingerprint === sealedCopy?.hash };
}

function noteOn(clue: Clue, { redactedCopy }: DocumentRecord): string {
  if ("code" in clue) return NOTES.codeOnly;
  return clue.fingerprint === redactedCopy?.hash ? NOTES.redactedFile : NOTES.sealedFile;
}

async function checkPersonal(image: ImageReader, record: DocumentRecord, claims: CertificateClaims): Promise<Checks> {
  const { id, personal, trail, sealedCopy } = record;
  if (!personal) return { "personal data, which is missing with no redaction record": false };
  const events = trail.filter((event) => event.personal !== undefined);
  const [pieces, pdf] = await Promise.all([
    pMap(events, ({ sequence }) => findPiece(image, personalId(id, sequence)), { concurrency: 8 }),
    sealedCopy && findPiece(image, personalId(id, "sealed-copy.pdf")),
  ]);
  const parties = claims.signers.map(({ id, name, address }) => ({ id, name, address }));
  return {
    "title and text": personal.title === claims.title && sha256(personal.text) === claims.documentHash,
    "names and addresses": isDeepStrictEqual(personal.signers, parties),
    "signatures and photographs": events.every((event, index) => pieces[index]?.content === event.personal),
    ...(sealedCopy && { "the sender's own PDF": pdf !== undefined }),
  };
}

async function examine(image: ImageReader, document: string, clue: Clue): Promise<Verdict> {
  const trail = await findTrail(image, document);
  if (trail.events.length === 0) return verdictOf({ trail: false });
  const record = await loadDocument(image, trail);
  const keys = { keys: [await image.ctx.keys.publicKey()] };
  const claims = record.certificate && (await verifiedClaims(record.certificate.sdJwt, keys));
  if (!record.certificate || !claims) return verdictOf({ "certificate's signature": false });
  const { jwt } = splitCertificate(record.certificate.sdJwt);
  const redaction = record.redaction?.jws;
  const isGenuine = redaction !== undefined && (await isGenuineRedaction(redaction, jwt, keys));
  const checks = {
    "certificate's signature": true,
    ...checkClue(clue, record, claims),
    ...checkEvidence(trail, claims),
    ...(redaction === undefined
      ? await checkPersonal(image, record, claims)
      : { "redaction record": !record.personal && isGenuine }),
  };
  return verdictOf(checks, {
    jwt,
    claims,
    redaction: isGenuine ? await withoutReason(image.ctx, redaction) : undefined,
    reason: record.redaction?.reason,
    clueNote: noteOn(clue, record),
  });
}

/** Compares the live record with its certificate. A store that cannot be reached is an error, and never a verdict. */
export async function verifyDocument(ctx: Context, clue: Clue): Promise<Verdict> {
  const found = await lookUp(ctx, clue);
  if (!found) return "code" in clue ? UNKNOWN_CODE : UNKNOWN_FILE;
  const { store, document } = found;
  const verdict = await unlessDamaged(reading(ctx, store, (image) => examine(image, document, clue))).catch((error) => {
    // The gate's own words name the store, and are meant for its operator.
    ctx.log("verification_failed", { store, code: codeOf(error) });
    throw failed("unavailable", "The record cannot be checked just now. Try again later.");
  });
  return verdict ?? verdictOf({ "stored record, which is damaged": false });
}
