import type { Digest } from "../../kernel/common/digest.ts";
import { unknownFormat } from "../../kernel/errors/errors.ts";
import type { Bucket } from "../layout.ts";
import type { Limits } from "./limits.ts";

/**
 * Version 1 had no pool of packs, and pinned its holds as one layer. Version 2 had no merges or unaliases, and tombstones
 * only for objects and names. Version 3 listed the packs that an image uses, and not those that it lets go. Version 4
 * had no deletes and no conditional saves.
 */
export const JOURNAL_FORMAT = 5;

/** A sealed copy of a store. The name starts with the number of the entry that first named it. */
export interface Image {
  readonly name: string;
  readonly descriptor: Digest;
  /** Only before version 4: pins the list of its packs in the pool, if it has any. */
  readonly packs?: Digest | undefined;
  /** Of the base alone. */
  readonly objects: number;
  readonly bytes: number;
  /** Every byte of its base has been written or read back since this time. Before version 4, that is when it was built. */
  readonly allReadSince?: number | undefined;
}

/** The one replacement or backup under way. */
export interface Attempt {
  readonly bucket: Bucket;
  readonly image: string;
  /** The request whose execution drives it. */
  readonly leader: string;
  /**
   * Identifies the run of the `begin` step that started it, so that a repeat of that step recognises its own attempt.
   */
  readonly turn: string;
  readonly owner?: string | undefined;
  /** After this, anyone may abort it. */
  readonly deadline: number;
  /** The finished candidate. `retire` sets it, and `switch` makes it the live image. */
  readonly verified?: Image;
  /** Set by `retire`, for the image that it replaces: see `DeadImage`. */
  readonly letGo?: Digest | undefined;
}

/** Rows that a Forget reaches, but that a backup took over from an older one because a hold kept them. */
export interface Inherited {
  /** A pin of their handles. */
  readonly rows: Digest;
  /** When the backup that first had them was taken. Every Forget since then applies to these rows. */
  readonly since: { readonly generation: number; readonly seq: number; readonly at: number };
}

export interface ManagedBackup {
  readonly image: Image;
  readonly generation: number;
  readonly at: number;
  readonly inherited?: readonly Inherited[] | undefined;
}

export interface DeadImage {
  readonly bucket: Bucket;
  readonly name: string;
  /** It never served, so all that lies under its name in the pool is dead. */
  readonly wasAborted?: true | undefined;
  /** Pins the objects in the pool that only it used. An entry before version 4 has neither this nor `wasAborted`. */
  readonly letGo?: Digest | undefined;
  /** The entry that named it dead, and its time. */
  readonly seq: number;
  readonly at: number;
}

export interface TombstoneChunk {
  readonly digest: Digest;
  readonly count: number;
}

interface StoreState {
  readonly phase: "open" | "fenced" | "retired";
  readonly generation: number;
  readonly image: Image;
  readonly attempt?: Attempt | undefined;
  readonly tombstones: readonly TombstoneChunk[];
  /** Pins the handles of what was deleted and is still stored. Later deletes are markers in the tail. */
  readonly deleted?: Digest | undefined;
  /** The entry that began the last attempt that removed deleted items. Such an attempt can keep the generation. */
  readonly lastPurge?: number | undefined;
  /** Pins the list of legal holds. */
  readonly holds?: Digest | undefined;
  /** Pins the people who were merged. */
  readonly merges?: Digest | undefined;
  /** Pins the identifiers that were taken from their people. */
  readonly unaliases?: Digest | undefined;
  /** Pins the retention settings. */
  readonly retention?: Digest | undefined;
  readonly backups: readonly ManagedBackup[];
  /** Images that are no longer used, and whose deletion is not yet confirmed. */
  readonly dead: readonly DeadImage[];
  /** Absent if managed backups are made on demand only. */
  readonly backupEveryHours?: number | undefined;
  /** If set, every replacement reads every survivor back, at any size of store. */
  readonly verify?: "all" | undefined;
  /** A ticket or a hold's case reference that matches one of these is kept for good. */
  readonly ticketPatterns?: readonly string[] | undefined;
  readonly limits: Limits;
  readonly keyCheck: string;
}

export type EntryKind =
  | "create"
  | "begin"
  | "fence"
  | "abort"
  | "retire"
  | "switch"
  | "backup"
  | "dispose"
  | "holds"
  | "people"
  | "limits"
  | "settings"
  | "schedule"
  | "retention";

/** Each entry carries the whole resulting state, so the head is one read. */
export interface JournalEntry extends StoreState {
  readonly format: 1 | 2 | 3 | 4 | typeof JOURNAL_FORMAT;
  readonly store: string;
  readonly seq: number;
  readonly kind: EntryKind;
  readonly at: number;
  /** The digest of the entry before. */
  readonly previous: Digest | null;
  /** On `retire` and `backup`: pins what the attempt did for each of its requests. */
  readonly outcome?: Digest | undefined;
  /** On `holds`: the hold that this entry releases, and who released it. */
  readonly released?: { readonly hold: string; readonly by: string } | undefined;
  /** On `limits`, `settings` and `schedule`: who made the change. Entries before version 5 do not say. */
  readonly by?: string | undefined;
}

export type Change = Partial<StoreState> & Pick<JournalEntry, "kind" | "outcome" | "released" | "by">;

export function parseEntry(text: string): JournalEntry {
  const entry = JSON.parse(text) as JournalEntry;
  if (![1, 2, 3, 4, JOURNAL_FORMAT].includes(entry.format)) {
    throw unknownFormat("Journal", entry.format);
  }
  return entry;
}

export function seqKey(seq: number): string {
  return String(seq).padStart(12, "0");
}

export function firstNamedAt(image: string): number {
  return Number.parseInt(image, 10);
}

/** Whether a Forget, or a removal of deleted items, has taken effect since a managed backup was made. */
export function isOutdatedBackup(
  { generation, lastPurge = 0 }: Pick<JournalEntry, "generation" | "lastPurge">,
  backup: ManagedBackup,
): boolean {
  return backup.generation < generation || firstNamedAt(backup.image.name) < lastPurge;
}
