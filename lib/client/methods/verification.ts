import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Call } from "../transports/transport.ts";

export type Verdict = OutputOf<"verifyDocument">;

export interface VerificationMethods {
  /** Needs no token. Of a `pdf`, only the fingerprint is sent. */
  verify(clue: InputOf<"verifyDocument"> | { readonly pdf: Uint8Array }): Promise<Verdict>;
}

export function verificationMethods(call: Call): VerificationMethods {
  return { verify: (clue) => call("verifyDocument", "pdf" in clue ? { fingerprint: sha256(clue.pdf) } : clue) };
}
