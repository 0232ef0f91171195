import type { Inferred } from "../../kernel/common/inferred.ts";
import type { ByErrorCode } from "../../kernel/errors/errors.ts";
import { ForgetgateError } from "../../kernel/errors/errors.ts";
import type * as schemas from "./schemas.ts";

/**
 * "denied": the gate lets nobody in. "damaged": some data cannot be read. "overdue": a request or a backup is late.
 * "notice": the store works.
 */
export const SEVERITIES = ["denied", "damaged", "overdue", "notice"] as const;

export type Finding = Inferred<typeof schemas.finding>;

/** For errors whose own advice is to run the doctor, or that have none. */
const REMEDIES: Readonly<Record<string, string>> = {
  journal_unavailable: "Check that the journal's table and the witness can be reached, then run this again.",
  journal_stale: "Stop whatever else writes to the journal's table. The next call rebuilds it from the witness.",
  witness_missing: "Put back the newest copy of the witness. An older one does not know what was forgotten since.",
  witness_damaged: "Put back the newest intact copy of the witness.",
} satisfies ByErrorCode<string>;

/** Anything that is not one of the product's own errors is thrown on. */
export function denial(error: unknown): Finding {
  if (!(error instanceof ForgetgateError) || !["refused", "failed"].includes(error.category)) throw error;
  const { code, message, next } = error;
  return { severity: "denied", code, message, next: next && !next.includes(" doctor") ? next : REMEDIES[code] };
}
