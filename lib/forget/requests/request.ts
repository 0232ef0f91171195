import type { Digest } from "../../kernel/common/digest.ts";
import type { ErrorCategory } from "../../kernel/errors/errors.ts";
import type { Inherited } from "../../storage/journal/entry.ts";
import type { PeopleCounts } from "./outcome-words.ts";
import type { Particulars } from "./register-terms.ts";
import type { RequestStatus } from "./status.ts";

export { hasEnded, isActive, REQUEST_STATUSES, type RequestStatus } from "./status.ts";

export const REQUEST_FORMAT = 2;

/** A "disposal" only deletes what an abandoned attempt or import left behind. An "access" request changes no data. */
export const REQUEST_KINDS = ["forget", "cleanup", "import", "restore", "backup", "disposal", "access"] as const;
export type RequestKind = (typeof REQUEST_KINDS)[number];

export interface Counts {
  readonly revisions: number;
  readonly selections: number;
  readonly streams: number;
  /** Of the revisions' payloads. */
  readonly bytes: number;
  /** Reached, but kept for now. */
  readonly held: number;
  /** Removed payloads whose bytes stay, because a surviving revision has the same ones. */
  readonly sharedPayloads: number;
  /** Surviving revisions of an id that loses one. */
  readonly siblings: number;
  /** Payloads that go because no revision names them. Absent if there are none. */
  readonly orphans?: number | undefined;
  /** Damaged objects that go, of which nothing says what they held. Absent if there are none. */
  readonly unreadable?: number | undefined;
  /** Survivors that derive from a lost record whose own ancestry is unknown. Absent if there are none. */
  readonly unattributed?: number | undefined;
  /** Damaged objects that stay, and may hold something that derives from the roots. Absent if there are none. */
  readonly unexamined?: number | undefined;
}

/** Given only for a Forget that meets documents or messages. */
export interface EvidenceCounts {
  /** Records that lose their personal part. Their evidence stays. */
  readonly redacts: number;
  /** Pieces of evidence among the roots. */
  readonly spared: number;
}

export interface Approval {
  readonly by: string;
  readonly at: number;
  /** "cascade" covers the roots and whatever derives from them, but no stream outside `effect`. */
  readonly scope: "exact" | "cascade";
  /** Pins the handles that the approver saw. A policy sees none. */
  readonly effect?: Digest | undefined;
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

export interface Intake {
  /** Objects that the live image lacked. For a backup: objects that only older backups still held. */
  readonly added: number;
  /** Damaged objects and stubs that the source had intact. */
  readonly repaired: number;
  /** Left out as forgotten, or as derived from something forgotten. */
  readonly forgotten: number;
  /** Left out, because only a store that has never forgotten anything takes orphan content in. */
  readonly orphans: number;
  /** Streams left as they are in the store, because the source has another history of them. */
  readonly divergedStreams: number;
  /** Records that neither the store nor the source has intact. Each that can be told is kept as a stub. */
  readonly lost: number;
  /** Taken in although a Forget reaches them, because a hold keeps them. */
  readonly held: number;
  /** In the store although a finished Forget reaches them. A follow-up request for them awaits approval. */
  readonly lingering: number;
  /** Stored objects whose records cannot be told, kept because a hold may cover them. */
  readonly unreadable: number;
  /** Stored objects whose records cannot be told, deleted because the caller named them. */
  readonly dropped: number;
}

/** The Forget that a restore files for what lingers. */
export interface FollowUp {
  readonly request: string;
  /** Pins its roots. */
  readonly roots: Digest;
}

/** What one pass did for a request. A request that met a hold has one for each pass. */
export interface Result {
  /** From 1. Results of the first release lack it, and are numbered by their place. */
  readonly pass?: number | undefined;
  /** The journal entry with which it took effect, or the newest one if it needed none. */
  readonly seq?: number | undefined;
  readonly at: number;
  readonly generationBefore: number;
  readonly generation: number;
  readonly counts: Counts;
  readonly intake?: Intake | undefined;
  /** Pins the handles behind the counts of `intake`. */
  readonly intakeItems?: Digest | undefined;
  readonly followUp?: FollowUp | undefined;
  /** Pins the holds that were in force. */
  readonly holds?: Digest | undefined;
  /** Pins the ids of those that kept part of the effect. */
  readonly keptBy?: Digest | undefined;
  /** Pins the handles of what it reached and did not remove, and of the roots among them. A later pass starts there. */
  readonly heldBack?: { readonly items: Digest; readonly roots: Digest } | undefined;
  readonly evidence?: EvidenceCounts | undefined;
  /** Documents that kept part of the effect because they can still be signed. */
  readonly unfinished?: readonly string[] | undefined;
  /** Pins the keys of the artifacts that its replacement removed, for all the requests that shared it. */
  readonly removedKeys?: Digest | undefined;
  /** Pins what it did to each person that the request names. */
  readonly people?: Digest | undefined;
  /** The outcomes of those people after this pass and all before it. */
  readonly peopleCounts?: PeopleCounts | undefined;
  /** The image that was built and read back. Absent if there was nothing to do. */
  readonly verified?: {
    readonly image: string;
    readonly descriptor: Digest;
    readonly objects: number;
    readonly bytes: number;
  };
}

/** Why a request failed, or cannot go on for now. */
export interface Blocker {
  readonly code: string;
  readonly category: ErrorCategory;
  /** When the schedule tries again. */
  readonly retryAt?: number | undefined;
  /** The image, or the holds, whose change is worth another try. */
  readonly image?: string | undefined;
  readonly holds?: Digest | undefined;
  /** Of a held request: pins the ids of the holds that it waits for. */
  readonly keptBy?: Digest | undefined;
  /** Of a held request: some of the documents that it waits for. */
  readonly unfinished?: readonly string[] | undefined;
}

/** An effect as it was last worked out. */
export interface Preview {
  /** Pins its handles, and one more that stands for which of them are held. */
  readonly effect: Digest;
  readonly counts: Counts;
  readonly at: number;
  /** Pins the holds that were in force. */
  readonly holds?: Digest | undefined;
  /** Some of the documents that keep part of it because they can still be signed. */
  readonly unfinished?: readonly string[] | undefined;
}

/** Kept in the work table and the witness, so it holds handles, codes and counts only. */
export interface Request {
  readonly format: typeof REQUEST_FORMAT;
  readonly id: string;
  readonly store: string;
  readonly kind: RequestKind;
  readonly status: RequestStatus;
  readonly requestedBy: string;
  readonly requestedAt: number;
  readonly updatedAt: number;
  /** The execution that owns it. */
  readonly run: string;
  /** The task token on which that execution waits. Not for showing to anyone. */
  readonly token?: string | undefined;
  /** Pins its `StoredRoots`. */
  readonly roots?: Digest | undefined;
  readonly source?: Source | undefined;
  readonly register?: Particulars | undefined;
  readonly preview?: Preview | undefined;
  /** While awaiting, this is an earlier approval that the effect has outgrown. */
  readonly approval?: Approval | undefined;
  /** It has rested as blocked since its approval, which therefore covers no root that its approver did not see. */
  readonly hasRested?: boolean | undefined;
  /** Who rejected or cancelled it. */
  readonly endedBy?: string | undefined;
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
