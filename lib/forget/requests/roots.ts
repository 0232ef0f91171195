import type { Handle } from "../../storage/journal/handles.ts";
import type { LooseReference } from "../../store/access/references.ts";

/** Save times in milliseconds since the epoch: `from` is included, `before` is not. */
export interface TimeRange {
  readonly from?: number | undefined;
  readonly before?: number | undefined;
}

/** Where a Forget starts, by name. */
export interface Roots {
  readonly revisions?: readonly LooseReference[] | undefined;
  /** Every revision of each. */
  readonly ids?: readonly string[] | undefined;
  readonly streams?: readonly string[] | undefined;
  /** A person, by any of their identifiers. One that the store does not know is barred, not refused. */
  readonly subject?: string | undefined;
  readonly subjects?: readonly string[] | undefined;
  readonly saved?: TimeRange | undefined;
  readonly everything?: boolean | undefined;
}

/** The same as handles, which may be kept. */
export interface StoredRoots {
  readonly objects: readonly Handle[];
  /** Of ids and stream names. */
  readonly names: readonly Handle[];
  /** Roots if the store holds them, and tombstoned even if it does not. */
  readonly barred: readonly Handle[];
  /** Why a unit of the planning rule is removed, by its opaque id. A redaction record states this. */
  readonly reasons?: Readonly<Record<string, string>> | undefined;
  /** A document that has no entry in `reasons` counts as held, so that another's period cannot cut its own short. */
  readonly sparesDocuments?: boolean | undefined;
  /** Of people's identifiers, in the order given. An alias brings its person. */
  readonly subjects?: readonly Handle[] | undefined;
  /** For each of those, the handles under which an earlier release may have stored it. */
  readonly spellings?: readonly (readonly Handle[])[] | undefined;
  readonly saved?: TimeRange | undefined;
  readonly everything?: boolean | undefined;
}

export const NO_ROOTS: StoredRoots = { objects: [], names: [], barred: [] };
