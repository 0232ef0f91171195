import type { EndReason } from "../../forget/requests/end-reasons.ts";
import type { PeopleCounts } from "../../forget/requests/outcome-words.ts";
import type { Approval, Counts, EvidenceCounts, Intake, RequestKind, Result } from "../../forget/requests/request.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Outstanding } from "../outside/outstanding.ts";
import type { Reported } from "../outside/reported.ts";
import type { SearchStatement } from "../search/for-forgets.ts";

export const RECEIPT_TYPE = "forgetgate-receipt+jwt";
/** Before format 3, `verified.image` meant that all of the image had been read back. Format 4 added `stays.kept` and `verified.reported`. */
export const RECEIPT_FORMAT = 4;

/** A journal entry, and by the hash chain all those before it. */
export interface JournalMark {
  readonly seq: number;
  readonly digest: Digest;
}

interface Stop {
  /** Who rejected or cancelled it. */
  readonly by?: string | undefined;
  /** Why they did, if they said. */
  readonly reason?: EndReason | undefined;
  /** Why it failed. */
  readonly code?: string | undefined;
}

type Removed = Pick<Counts, "revisions" | "selections" | "streams" | "bytes">;

/** What one pass of a request did. It holds handles, codes and counts only. Times are milliseconds since the epoch. */
export interface Receipt {
  readonly format: 1 | 2 | 3 | typeof RECEIPT_FORMAT;
  readonly store: string;
  readonly request: string;
  readonly kind: RequestKind;
  /** From 1. A request that met a hold has a receipt for each pass. */
  readonly pass: number;
  readonly outcome: "complete" | "held" | "rejected" | "cancelled" | "failed";
  /** Given if the request ended undone. This pass then changed nothing and verified nothing. */
  readonly stopped?: Stop | undefined;
  readonly requested: { readonly by: string; readonly at: number };
  /** Absent if there was nothing to approve, or the request was rejected. */
  readonly approved?: Approval | undefined;
  readonly effectiveAt: number;
  readonly issuedAt: number;
  readonly generationBefore: number;
  readonly generation: number;
  readonly removed: Removed & Pick<Counts, "orphans" | "unreadable">;
  /** What the request's earlier passes removed together. Absent in a first pass. */
  readonly removedEarlier?: Removed | undefined;
  /** If it names people: how many had each outcome, after this pass and all before it. Format 1 lacks it. */
  readonly people?: PeopleCounts | undefined;
  /** The search for undeclared copies with which the Forget was filed. Absent if none was made. */
  readonly search?: SearchStatement | undefined;
  /** Format 1 lacks `repaired`, `lost` and `held`. */
  readonly intake?: Intake | undefined;
  readonly verified: {
    /** The image that was built, and how much of it was read back and hashed. Absent if none had to be built. */
    readonly image?: Result["verified"];
    /** A listing found nothing left of any image that the journal had named dead by this entry. */
    readonly disposedThrough: number;
    /** For a Forget: the generation of the oldest managed backup that is still stored, if there is one. */
    readonly oldestBackup?: number | undefined;
    /** The destinations that answered the purge calls for what this pass removed. That they erased it is their word. */
    readonly acknowledgedBy: readonly string[];
    /** For those of them that gave a count, or were sent people without the identifiers that they ask for. */
    readonly reported?: readonly Reported[] | undefined;
  };
  readonly stays: Pick<Counts, "held" | "kept" | "sharedPayloads" | "siblings" | "unattributed" | "unexamined"> & {
    readonly evidence?: EvidenceCounts | undefined;
    /** Given for a Forget only. */
    readonly outsideCopies?: Outstanding | undefined;
    /** The provider can bring back the tables as they were, for this long. They hold no content, ids or names. */
    readonly tableRecovery?: { readonly days: number; readonly until: number } | undefined;
  };
  readonly journal: {
    /** The entry that made the result final. Absent if no image was built. */
    readonly commit?: JournalMark | undefined;
    /** The newest entry at the time of signing. */
    readonly head: JournalMark;
  };
  readonly notClaimed: readonly string[];
}
