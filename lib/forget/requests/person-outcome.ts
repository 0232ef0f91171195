import { sum } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type * as schemas from "./schemas.ts";

export const PERSON_OUTCOMES = ["erased", "partly", "held", "nothing-found", "already-erased"] as const;

export type PersonOutcome = (typeof PERSON_OUTCOMES)[number];

/** What one pass does to one person. The counts are of revisions, without their own record and aliases. */
export interface PersonEffect {
  readonly removed: number;
  readonly held: number;
  /** What becomes of their own record. */
  readonly record: "removed" | "held" | "absent";
  /** Their other identifiers. */
  readonly aliases: readonly Handle[];
  /** Those of their identifiers that were no alias. Version 0.1 did not note them. */
  readonly ownNames?: readonly Handle[] | undefined;
  /** The handles of their own records. If the identifier changed hands, not those that it had when it was filed. */
  readonly records?: readonly Handle[] | undefined;
  /** An earlier request had erased them. */
  readonly wasErased?: boolean | undefined;
  /** Given if this pass announces them to other systems: the handles of all the identifiers that are still theirs. */
  readonly announcedAs?: readonly Handle[] | undefined;
  /** The store has nothing of them, and a hold keeps this pass from announcing them. */
  readonly isHeldOutside?: true | undefined;
  /** The place of an earlier identifier in the request that stands for the same person. */
  readonly sameAs?: number | undefined;
}

/** What several passes, oldest first, did in all. */
export function joinPasses(passes: readonly PersonEffect[]): PersonEffect {
  const last = passes.at(-1)?.record ?? "absent";
  return {
    ...passes[0],
    removed: sum(passes, ({ removed }) => removed),
    held: passes.at(-1)?.held ?? 0,
    // A record that was held and is absent now has gone with another request.
    record: last === "absent" && passes.some(({ record }) => record !== "absent") ? "removed" : last,
    aliases: [...new Set(passes.flatMap(({ aliases }) => aliases))],
    records: [...new Set(passes.flatMap(({ records = [] }) => records))],
  };
}

export type PersonSummary = Inferred<typeof schemas.personSummary>;

function outcomeOf({ removed, held, record, wasErased }: PersonEffect): PersonOutcome {
  if (record === "held" || held > 0) return removed > 0 ? "partly" : "held";
  if (record === "removed") return "erased";
  return wasErased ? "already-erased" : "nothing-found";
}

/** One outcome from all the passes of a request, oldest first. */
export function summarize(passes: readonly PersonEffect[]): PersonSummary {
  const all = joinPasses(passes);
  const { removed, held, sameAs } = all;
  return { outcome: outcomeOf(all), removed, held, ...(sameAs !== undefined && { sameAs }) };
}
