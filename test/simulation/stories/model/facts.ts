import type { Item } from "../../items.ts";

export interface Document {
  readonly id: string;
  finishedAt?: number;
}

/** Where a save stands among the others, and the time that the store gave it once a listing has shown that. */
export interface Save {
  readonly moment: number;
  savedAt?: number;
}

/** An item, with what has become of it. The product's own pieces get their digest and size from the first listing. */
export interface Fact extends Item {
  readonly role: "data" | "subject" | "personal" | "evidence" | "label";
  /** "missing" is not in the store, but nothing keeps it out. */
  state: "live" | "missing" | "forgotten";
  save?: Save;
  size?: number;
  /**
   * Its payload was "changed" or "deleted", or its whole tail object has "vanished" or is "garbled". A "stub" is what a
   * replacement keeps of damage.
   */
  damage?: "changed" | "deleted" | "vanished" | "garbled" | "stub";
  /** Its record is gone, but a garbled object or its large payload is still stored. */
  leavesBytes?: boolean;
  /** A stub whose record went whole, so that nothing says what it derived from. */
  hasLostEdges?: boolean;
  /** The identifier that a subject's record stands for. */
  readonly who?: string;
  readonly document?: Document;
  readonly sequence?: number;
}

export interface Hold {
  readonly id: string;
  readonly scope: "store" | "id" | "subject";
  /** The held id, or the id of the held person's record. */
  readonly name?: string;
}

/** A managed backup, a bundle, or a folder from elsewhere. */
export interface Copy {
  readonly name: string;
  readonly generation?: number;
  /** When it was taken. Absent if it is not this store's own. */
  readonly moment?: number;
  /** The last journal entry at that moment. */
  readonly seq?: number;
  readonly stubs: readonly Fact[];
  readonly saves: ReadonlyMap<Fact, Save | undefined>;
}

export interface Roots {
  readonly names: (fact: Fact, save: Save | undefined) => boolean;
  readonly people?: readonly string[];
  /** For the sweep: a document that is not among these counts as held. */
  readonly dueDocuments?: readonly string[];
}

export interface Approval {
  readonly scope: "exact" | "cascade";
  readonly shown: ReadonlySet<unknown>;
}

export interface Effect {
  readonly seeds: ReadonlySet<Fact>;
  readonly reach: ReadonlySet<Fact>;
  readonly removed: ReadonlySet<Fact>;
  /** People's first records that the store does not hold, and that are barred all the same. */
  readonly barred: readonly Fact[];
  readonly spared: number;
}

export interface Pass {
  readonly seq: number;
  readonly moment: number;
  readonly effect: Effect;
  readonly counts: Record<string, number>;
  readonly people: readonly { removed: number; held: number; record: "removed" | "held" | "absent" }[];
  readonly generationBefore: number;
  readonly generation: number;
  readonly hasImage: boolean;
}

export interface Forget {
  id?: string;
  readonly roots: Roots;
  readonly filedAt: number;
  /** The canary in its reason. */
  readonly reason?: string;
  approval?: Approval;
  /** What an approver has looked at, and may approve later. */
  shown?: { readonly digest: string; readonly effect: Effect };
  wasBlocked?: boolean;
  endedAs?: "rejected" | "cancelled";
  readonly passes: Pass[];
}

export const isRecordGone = ({ damage }: Fact): boolean => damage === "vanished" || damage === "garbled";

export const isRevision = ({ kind }: Fact): boolean => kind === "revision";
