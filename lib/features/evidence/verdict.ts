import type { JSONWebKeySet } from "jose";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { dayOf } from "../../kernel/common/time.ts";
import { type CertificateClaims, isSigned } from "./certificate.ts";
import { REDACTION_TYPE, redactionClaimsOf } from "./redaction-record.ts";
import type * as schemas from "./schemas.ts";
import { NOT_COMPLETED, NOTES, WHY_REDACTED } from "./verdict-words.ts";
import { PUBLIC_REASONS, type RedactionReason } from "./vocabulary.ts";

const REMOVED = ["title", "text", "names", "addresses", "signatures", "photographs", "sealed PDF"];

const REFERRAL = "To be forgotten, ask the business that sent you this document. It decides what is kept.";

/** The answer to a verification. It names no person, no business and no store. */
export type Verdict = Inferred<typeof schemas.verdict>;

/** Whether each thing that was compared agrees, by its name. */
export type Checks = Record<string, boolean>;

const UNKNOWN = { status: "unknown", agrees: [], disagrees: [], removed: [] } as const;

export const UNKNOWN_CODE: Verdict = {
  ...UNKNOWN,
  summary: "Unknown: no document has this code.",
  notes: [NOTES.unknownCode],
};

export const UNKNOWN_FILE: Verdict = {
  ...UNKNOWN,
  summary: "This file is not the sealed one.",
  notes: [NOTES.unknownFile, NOTES.codeOnly],
};

export interface Examined {
  readonly jwt: string;
  readonly claims: CertificateClaims;
  readonly redaction: string | undefined;
  /** Of the redaction, if it is known. */
  readonly reason?: RedactionReason | undefined;
  /** What the code or the file that was given can show. */
  readonly clueNote?: string | undefined;
}

/** Whether a redaction record is genuine, and is about this very certificate. */
export async function isGenuineRedaction(redaction: string, jwt: string, keys: JSONWebKeySet): Promise<boolean> {
  if (!(await isSigned(redaction, REDACTION_TYPE, keys))) return false;
  return redactionClaimsOf(redaction).certificateHash === sha256(jwt);
}

function certifiedBy({ jwt, claims }: Examined): NonNullable<Verdict["certified"]> {
  const { code, documentHash, outcome, finishedAt, signers } = claims;
  return {
    code,
    documentHash,
    certificateHash: sha256(jwt),
    outcome,
    finishedAt,
    signers: signers.length,
    signatures: signers.filter(({ signedAt }) => signedAt !== undefined).length,
  };
}

export function verdictOf(checks: Checks, examined?: Examined): Verdict {
  const named = (agreement: boolean): string[] => Object.keys(checks).filter((name) => checks[name] === agreement);
  const common = {
    agrees: named(true),
    disagrees: named(false),
    removed: [],
    certified: examined && certifiedBy(examined),
    proof: examined && { certificate: `${examined.jwt}~`, redaction: examined.redaction },
    referral: REFERRAL,
  };
  if (!examined || common.disagrees.length > 0) {
    const summary = "Diverged: the record does not agree with what was certified.";
    return { ...common, status: "diverged", summary, notes: [NOTES.diverged] };
  }
  const { claims, redaction, reason, clueNote = [] } = examined;
  const headline = NOT_COMPLETED[claims.outcome];
  if (redaction === undefined) {
    return { ...common, status: "matches", summary: headline ?? "Matches.", notes: [NOTES.unchanged, clueNote].flat() };
  }
  const { redactedAt } = redactionClaimsOf(redaction);
  const day = `${dayOf(redactedAt)} (UTC)`;
  const redactedFor = reason && (PUBLIC_REASONS.find((each) => each === reason) ?? "decision");
  return {
    ...common,
    status: "redacted",
    summary: headline ? `${headline} It was redacted on ${day}.` : `Matches what is kept, redacted on ${day}.`,
    notes: [redactedFor ? WHY_REDACTED[redactedFor] : [], NOTES.evidenceUnchanged, NOTES.copiesRemain, clueNote].flat(),
    removed: REMOVED,
    redactedAt,
    redactedFor,
  };
}
