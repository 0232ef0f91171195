// Runs in browsers too, so nothing here may import Node's modules.
import type { JournalMark } from "../receipts/receipt.ts";
import { openSigned, type PublicKeys } from "../receipts/verify-receipt.ts";

export const STATEMENT_TYPE = "forgetgate-restore+jwt";
export const STATEMENT_FORMAT = 1;

/** That a job said it had applied the removals between two marks to a restored copy. Forgetgate has not seen the copy. */
export interface RestoreStatement {
  readonly format: typeof STATEMENT_FORMAT;
  readonly store: string;
  readonly id: string;
  /** An opaque principal, or "gate-function". */
  readonly by: string;
  readonly at: number;
  readonly since: string;
  readonly through: string;
  /** Every erasure up to the one that began this generation lies at or before `through`. */
  readonly generation: number;
  /** Nothing had been removed after `through` when this was signed. */
  readonly isCurrent: boolean;
  /** By the job's own count. */
  readonly removed?: number | undefined;
  readonly journal: JournalMark;
}

/** Gives what a restore's statement says, or throws `not_verified`. It needs no connection. */
export function verifyRestoreStatement(jws: string, keys: PublicKeys): Promise<RestoreStatement> {
  return openSigned("statement", jws, keys, STATEMENT_TYPE, STATEMENT_FORMAT);
}
