import type { JSONWebKeySet } from "jose";
import { sha256 } from "../../kernel/common/digest.ts";
import { splitCertificate, verifiedClaims } from "./certificate.ts";
import { type Checks, isGenuineRedaction, type Verdict, verdictOf } from "./verdict.ts";
import { NOT_COMPLETED, NOTES } from "./verdict-words.ts";

/** Any holder can leave disclosures out, so their absence shows neither a redaction nor a loss. */
const BARE = "It names nobody, and cannot show whether it was redacted.";
const OFFLINE = "Only the certificate was checked, and not the record that the sender keeps.";

export interface OfflineEvidence {
  /** An SD-JWT: with every disclosure, with one party's, or with none. */
  readonly certificate: string;
  /** As published at `/v1/jwks`. */
  readonly keys: JSONWebKeySet;
  /** The signed redaction record, which adds that the document was redacted, and when. */
  readonly redaction?: string | undefined;
  /** The document's text, to compare with the certified hash. */
  readonly text?: string | Uint8Array | undefined;
}

export interface OfflineVerdict extends Verdict {
  /** The parties whose disclosures the certificate came with. */
  readonly disclosed: readonly { readonly name: string; readonly signedAt?: number | undefined }[];
}

/** Needs no store and no network, and so says nothing about the live record. */
export async function verifyCertificate(evidence: OfflineEvidence): Promise<OfflineVerdict> {
  const { keys, text } = evidence;
  const certificate = evidence.certificate.trim();
  const redaction = evidence.redaction?.trim();
  const claims = await verifiedClaims(certificate, keys);
  if (!claims) return { ...verdictOf({ "certificate's signature or disclosures": false }), disclosed: [] };
  const { jwt } = splitCertificate(certificate);
  const disclosed = claims.signers.flatMap(({ name, signedAt }) => (name === undefined ? [] : { name, signedAt }));
  const checks: Checks = { "certificate's signature": true };
  if (text !== undefined) checks.text = sha256(text) === claims.documentHash;
  if (disclosed.length > 0) checks["disclosed names"] = true;
  if (redaction !== undefined) checks["redaction record"] = await isGenuineRedaction(redaction, jwt, keys);
  const verdict = verdictOf(checks, { jwt, claims, redaction });
  const isBare = verdict.status === "matches" && disclosed.length === 0;
  const headline = NOT_COMPLETED[claims.outcome];
  const bareSummary = `${headline ? `${headline} The` : "Matches: the"} certificate is genuine. ${BARE}`;
  const notes = verdict.notes.map((note) =>
    note === NOTES.unchanged || note === NOTES.evidenceUnchanged ? OFFLINE : note,
  );
  return { ...verdict, summary: isBare ? bareSummary : verdict.summary, notes, disclosed };
}
