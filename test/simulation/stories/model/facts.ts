import type { Item } from "../../items.ts";

export interface Document {
  readonly id: string;
  finishedAt?: number;
  /** A Forget reached its personal part while only a backup had that. */
  isRedactedInBackups?: boolean;
}

/** Where a save stands among the others, and the time that the store gave it once a listing has shown that. */
export interface Save {
  readonly moment: number;
  savedAt?: number;
}

/** An item, with what has become of it. The product's own pieces get their digest and size from the first listing. */
export interface Fact extends Item {
  readonly role: "data" | "subject" | "attribution" | "personal" | "evidence" | "label";
  /** "missing" is not in the store, but nothing keeps it out. */
  state: "live" | "missing" | "forgotten";
  /** It is hidden, and awaits a pass. Only its marker says so, or the journal too. */
  deleted?: "marked" | "journaled";
  /** It is "forgotten" only because it was deleted or has expired, so its content may be saved again. */
  mayReturn?: boolean;
  save?: Save;
  size?: number;
  /**
   * Its payload was "changed" or "deleted", or its whole tail object has "vanished" or is "garbled". A "stub" is what a
   * replacement keeps of damage.
   */
  damage?: "changed" | "deleted" | "vanished" | "garbled" | "stub";
  /** The keys of the objects in which its payload was changed or deleted. */
  harmedKeys?: readonly string[];
  /** A scrub has met that damage. */
  wasScrubbed?: boolean;
  /** Its record is gone, but a garbled object or its large payload is still stored. */
  leavesBytes?: boolean;
  /** A stub whose record went whole, so that nothing says what it derived from. */
  hasLostEdges?: boolean;
  /** The identifier that a subject's record stands for. */
  readonly who?: string;
  /** That identifier has left this record's person. */
  isUnaliased?: boolean;
  readonly document?: Document;
  readonly sequence?: number;
}

export interface Hold {
  readonly id: string;
  readonly scope: "store" | "id" | "subject";
  /** The held id. */
  readonly name?: string;
  /** The canary in its case reference. */
  readonly reference?: string;
  /** The people for whom the held identifier stood. */
  readonly people?: readonly Fact[];
}

/** A managed backup, a bundle, or a folder from elsewhere. */
export interface Copy {
  readonly name: string;
  readonly generation?: number;
  /** When it was taken. Absent if it is not this store's own. */
  readonly moment?: number;
  /** The last journal entry at that moment. */
  readonly seq?: number;
  /** What a backup took over from older ones only for a hold's sake, and when each of those was taken. */
  readonly inherited?: readonly { readonly fact: Fact; readonly moment: number; readonly seq: number }[];
  readonly stubs: readonly Fact[];
  readonly saves: ReadonlyMap<Fact, Save | undefined>;
}

export interface Roots {
  readonly names: (fact: Fact, save: Save | undefined) => boolean;
  readonly people?: readonly string[];
  /** They are ids or revisions, and so also name what has gone already. */
  readonly isByName?: boolean;
  /** It is a deletion pass, which takes only what is deleted and not needed. */
  readonly isDeletion?: boolean;
  /** A restore filed it, for what its copy showed to linger. */
  readonly isOfRestore?: boolean;
  /** For the sweep: a document that is not among these counts as held. */
  readonly dueDocuments?: readonly string[];
}

export interface Approval {
  readonly scope: "exact" | "cascade";
  readonly shown: ReadonlySet<unknown>;
  /** The records for which its identifiers stood when it was shown. */
  readonly named?: ReadonlySet<Fact>;
}

export interface Effect {
  readonly seeds: ReadonlySet<Fact>;
  readonly reach: ReadonlySet<Fact>;
  readonly removed: ReadonlySet<Fact>;
  /** The records that the roots' identifiers lead to first. */
  readonly named: readonly Fact[];
  /** For each of those identifiers, all the records of its person. */
  readonly people: readonly (readonly Fact[])[];
  /** People's first records that the store does not hold, and that are barred all the same. */
  readonly barred: readonly Fact[];
  readonly spared: number;
  /** Places among the roots' identifiers: of those whom it names to other systems, and of absent ones whom a hold keeps. */
  readonly announced?: readonly number[];
  readonly heldOutside?: readonly number[];
  /** Of a deletion pass: the deleted items that something still needs. */
  readonly kept?: number;
}

export interface PersonInPass {
  readonly removed: number;
  readonly held: number;
  readonly record: "removed" | "held" | "absent";
  readonly wasErased: boolean;
  /** The place of an earlier identifier of the same person. */
  readonly sameAs: number | undefined;
}

export interface Pass {
  readonly seq: number;
  readonly moment: number;
  readonly effect: Effect;
  readonly counts: Record<string, number>;
  readonly people: readonly PersonInPass[];
  /** The identifiers that it named to other systems. */
  readonly erased: readonly string[];
  /** A deletion pass had removed something by then. */
  readonly hasPurged: boolean;
  /** How many copies had been let out when it ended, and so when its receipt was signed. */
  copiesAtEnd?: number;
  readonly generationBefore: number;
  readonly generation: number;
  readonly hasImage: boolean;
}

export interface Forget {
  id?: string;
  readonly roots: Roots;
  readonly filedAt: number;
  /** The erasure that missed this one's person, and whose due date it has. */
  readonly follows?: Forget;
  /** The canary in its reason. */
  readonly reason?: string;
  readonly ticket?: string;
  isTicketKept?: boolean;
  isTicketLost?: boolean;
  endReason?: string;
  approval?: Approval;
  /** What an approver has looked at, and may approve later. */
  shown?: { readonly digest: string; readonly effect: Effect };
  /** When its first pass took effect, by the clock of the process that made it. */
  tookEffectAt?: number;
  wasBlocked?: boolean;
  endedAs?: "rejected" | "cancelled";
  readonly passes: Pass[];
}

export interface Access {
  readonly id: string;
  readonly who: string;
  /** For whom the identifier stood when the request was filed. */
  readonly people: readonly Fact[];
  readonly filedAt: number;
  answeredAt?: number;
  answer?: Record<"exported" | "withheld" | "lost", number>;
}

export const isBookkeeping = ({ role }: Fact): boolean => role === "subject" || role === "attribution";

export const isRecordGone = ({ damage }: Fact): boolean => damage === "vanished" || damage === "garbled";

export const isRevision = ({ kind }: Fact): boolean => kind === "revision";
