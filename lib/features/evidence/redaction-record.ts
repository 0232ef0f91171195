import { decodeJwt } from "jose/jwt/decode";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as schemas from "./schemas.ts";
import type { RedactionReason } from "./vocabulary.ts";

export const REDACTION_TYPE = "forgetgate-redaction+jwt";

/** The signed statement that makes a missing personal part lawful. */
export interface RedactionClaims {
  readonly format: 1;
  /** The document or message. */
  readonly record: string;
  readonly certificateHash?: Digest | undefined;
  readonly redactedAt: number;
  readonly reason: RedactionReason;
}

export type Redaction = Inferred<typeof schemas.redaction>;

/** Without checking the signature. */
export const redactionClaimsOf = (jws: string): RedactionClaims => decodeJwt<RedactionClaims>(jws);

export function redactionOf(piece: Buffer): Redaction {
  const jws = piece.toString();
  const { redactedAt, reason } = redactionClaimsOf(jws);
  return { redactedAt, reason, jws };
}
