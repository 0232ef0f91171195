import type { PublicKeys } from "../../features/receipts/verify.ts";
import type { Call } from "../transports/transport.ts";

export interface PublicKeyMethods {
  /** The keys that verify receipts, certificates and journal exports. Keep a copy, to verify offline. */
  publicKeys(): Promise<PublicKeys>;
}

export function publicKeyMethods(call: Call): PublicKeyMethods {
  return { publicKeys: () => call("jwks", {}) };
}
