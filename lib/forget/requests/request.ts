import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { ErrorCode } from "../../kernel/errors/catalog/index.ts";
import type { PassedOnCode } from "../../kernel/errors/errors.ts";
import type { Inherited, JournalEntry } from "../../storage/journal/entry.ts";
import type { RegisterTerms } from "./register-terms.ts";
import type * as schemas from "./schemas.ts";

// A *request* is one job for the pipeline, such as a Forget or a restore. It makes one *pass*, or several if holds keep
// part of its data at first. A field that "pins" something holds the digest of a document in the witness.

export { DELETION_POLICY, isDeletionPass } from "./deletion-policy.ts";
export { hasEnded, isActive, REQUEST_STATUSES, type RequestStatus } from "./status.ts";

/** Before format 3, every pass read all of its image back. Before format 4, roots had no prefix and no cause. */
export const REQUEST_FORMAT = 4;

/**
 * A "disposal" only deletes what an abandoned attempt or import left behind. "access" and "search" change no data. A
 * "replay" sends a destination its purge calls again.
 */
export const REQUEST_KINDS = [
  "forget",
  "cleanup",
  "import",
  "restore",
  "backup",
  "disposal",
  "access",
  "search",
  "replay",
] as const;
export type RequestKind = (typeof REQUEST_KINDS)[number];

export type Counts = Inferred<typeof schemas.counts>;

/** Given only for a Forget that meets documents or messages. */
export type EvidenceCounts = Inferred<typeof schemas.evidenceCounts>;

export interface Approval extends Inferred<typeof schemas.approval> {
  /** The most that a policy may remove beyond the roots. */
  readonly cascadeLimit?: number | undefined;
}

/** When a store wrote a copy of itself. A copy from an earlier release has only its generation, and no save times. */
export interface Taken {
  readonly generation: number;
  /** The newest journal entry at the time. */
  readonly seq?: number | undefined;
  readonly at?: number | undefined;
  readonly hasTimes: boolean;
  /** It left out what was lost, and what needs that. */
  readonly partial?: boolean | undefined;
  /** Only of a managed backup. */
  readonly inherited?: readonly Inherited[] | undefined;
}

/** Another store of this installation that wrote a copy, and its epoch at the time. */
export interface Origin {
  readonly store: string;
  readonly epoch: number;
}

/** What an import or restore adds to the store. `epoch` and `generation` are the store's when it was staged or taken. */
export type Source = {
  readonly name: string;
  readonly salvage: boolean;
  /** The keys of unreadable stored objects that a restore may delete, or a pin of them. */
  readonly giveUp?: readonly string[] | Digest | undefined;
} & (
  | {
      readonly kind: "staged";
      readonly epoch: number;
      readonly parts: number;
      readonly taken?: Taken | undefined;
      readonly origin?: Origin | undefined;
    }
  | { readonly kind: "backup"; readonly generation: number }
);

export type Intake = Inferred<typeof schemas.intake>;

/** The Forget that a restore files for what lingers. */
export interface FollowUp {
  readonly request: string;
  /** Pins its roots. */
  readonly roots: Digest;
}

/** What one pass did for a request. A request that met a hold has one for each pass. */
export interface Result extends Inferred<typeof schemas.result> {
  /** The journal entry with which it took effect, or the newest one if it needed none. */
  readonly seq?: number | undefined;
  /** The journal's, as of that entry. */
  readonly lastPurge?: number | undefined;
  /** Pins the handles behind the counts of `intake`. */
  readonly intakeItems?: Digest | undefined;
  readonly followUp?: FollowUp | undefined;
  /** Pins the holds that were in force. */
  readonly holds?: Digest | undefined;
  /** Pins the ids of those that kept part of the effect. */
  readonly keptBy?: Digest | undefined;
  /** Pins the handles of what it reached and did not remove, and of the roots among them. A later pass starts there. */
  readonly heldBack?: { readonly items: Digest; readonly roots: Digest } | undefined;
  /** Pins the keys of the artifacts that its replacement removed, for all the requests that shared it. */
  readonly removedKeys?: Digest | undefined;
  /** Pins pairs of handles: an artifact that it removed, and an input of that artifact that it did not reach. */
  readonly inputs?: Digest | undefined;
  /** Pins what it did to each person that the request names. */
  readonly people?: Digest | undefined;
}

/** Which removals a destination is sent again. */
export interface Replay {
  /** Its id. */
  readonly destination: string;
  readonly since: Pick<JournalEntry, "generation" | "lastPurge">;
  readonly through: Pick<JournalEntry, "generation" | "lastPurge">;
}

/** Why a request failed, or cannot go on for now. */
export interface Blocker extends Inferred<typeof schemas.blocker> {
  readonly code: ErrorCode | PassedOnCode;
  /** The image, or the holds, whose change is worth another try. */
  readonly image?: string | undefined;
  readonly holds?: Digest | undefined;
  /** Of a held request: pins the ids of the holds that it waits for. */
  readonly keptBy?: Digest | undefined;
  /** Of a held request: some of the documents that it waits for. */
  readonly unfinished?: readonly string[] | undefined;
}

/** An effect as it was last worked out. */
export interface Preview extends Inferred<typeof schemas.preview> {
  /** Pins its handles, and one more that stands for which of them are held. */
  readonly effect: Digest;
  /** Pins the holds that were in force. */
  readonly holds?: Digest | undefined;
  /** Some of the documents that keep part of it because they can still be signed. */
  readonly unfinished?: readonly string[] | undefined;
}

/** The outcome of a search. */
export interface Search extends Inferred<typeof schemas.search> {
  /** Pins the handles of what it found, and of what it could not read. */
  readonly findings: Digest;
}

/** Kept in the work table and the witness, so it holds handles, codes and counts only. */
export interface Request extends Inferred<typeof schemas.requestView> {
  readonly format: typeof REQUEST_FORMAT;
  /** The execution that owns it. */
  readonly run: string;
  /** The task token on which that execution waits. Not for showing to anyone. */
  readonly token?: string | undefined;
  /** Pins its `StoredRoots`. */
  readonly roots?: Digest | undefined;
  readonly source?: Source | undefined;
  /** Of a cleanup for which a command may be waiting: it leaves large runs as they are. */
  readonly isQuick?: true | undefined;
  readonly replay?: Replay | undefined;
  readonly register?: RegisterTerms | undefined;
  readonly search?: Search | undefined;
  readonly preview?: Preview | undefined;
  /** While awaiting, this is an earlier approval that the effect has outgrown. */
  readonly approval?: Approval | undefined;
  /**
   * Set once it has been blocked after its approval. That approval then covers no root that its approver did not see.
   */
  readonly hasRested?: boolean | undefined;
  /** The candidate image of the attempt that claimed it. */
  readonly attempt?: string | undefined;
  readonly tries: number;
  /** The code of the last error in a step. */
  readonly fault?: string | undefined;
  /** Pins the handles of what was found damaged. */
  readonly damage?: Digest | undefined;
  /** Pins the handles of the packs that failed their digests. */
  readonly suspects?: Digest | undefined;
  readonly blocker?: Blocker | undefined;
  /** It completes when every image named dead up to this journal entry is gone. */
  readonly disposeThrough?: number | undefined;
  /** Oldest first. Past a limit, the first stands for several passes. */
  readonly results: readonly Result[];
}

/** The requester of a backup that replaces those which hold forgotten data. */
export const RENEWAL_POLICY = "policy:renewal";
