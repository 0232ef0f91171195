import type { OutputOf } from "../../app/api/registry.ts";
import { type ReferenceLike, toReference } from "../calls/reference.ts";
import type { Call } from "../transports/transport.ts";

export type Lineage = OutputOf<"lineage">;

export interface LineageMethods {
  /** What a revision was made from, and what was made from it: full counts, and up to 1,000 of each, nearest first. */
  lineage(reference: ReferenceLike, options?: { readonly limit?: number; readonly offset?: number }): Promise<Lineage>;
}

export function lineageMethods(call: Call, store: string): LineageMethods {
  return {
    lineage: async (reference, options) => call("lineage", { ...options, store, reference: toReference(reference) }),
  };
}
