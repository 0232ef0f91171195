import type { Inferred } from "../../kernel/common/inferred.ts";
import type { HashedPrefix } from "../../storage/catalog/id-prefixes.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type * as schemas from "./schemas.ts";

/** Save times in milliseconds since the epoch: `from` is included, `before` is not. */
export type TimeRange = Inferred<typeof schemas.timeRange>;

/** Where a Forget starts, by name. */
export type Roots = Inferred<typeof schemas.roots>;

/** A prefix that is a root. A hash cannot be looked up in a sorted catalog, so two hints say where to look. */
export interface PrefixRoot extends HashedPrefix {
  /** The handle of an id that had the prefix when it was named. While that id is stored, it gives the text. */
  readonly example?: Handle | undefined;
  /** Runs that had no such id then. A run never gains a row. */
  readonly absentFrom?: readonly string[] | undefined;
}

/** Roots as handles, which hold no personal data and so may be stored. */
export interface StoredRoots {
  readonly objects: readonly Handle[];
  /** Of ids and stream names. */
  readonly names: readonly Handle[];
  readonly prefixes?: readonly PrefixRoot[] | undefined;
  /** Records that are removed if the store has them, and tombstoned even if it does not. */
  readonly barred: readonly Handle[];
  /** Why a unit of the planning rule is removed, by its opaque id. A redaction record states this. */
  readonly reasons?: Readonly<Record<string, string>> | undefined;
  /**
   * Treats a document with no entry in `reasons` as held, so that another item's retention period cannot remove it
   * early.
   */
  readonly sparesDocuments?: boolean | undefined;
  /** Of people's identifiers, in the order given. An alias brings its person. */
  readonly subjects?: readonly Handle[] | undefined;
  /** For each of those, the handles under which an earlier release may have stored it. */
  readonly spellings?: readonly (readonly Handle[])[] | undefined;
  readonly saved?: TimeRange | undefined;
  readonly everything?: boolean | undefined;
  /** Why these go, if not because someone asked to forget them. Their content may then be saved again. */
  readonly cause?: "deleted" | "expired" | undefined;
}

export const NO_ROOTS: StoredRoots = { objects: [], names: [], barred: [] };
