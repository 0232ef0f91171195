import { dayOf } from "../../kernel/common/time.ts";
import type { PersonalRevision } from "./people.ts";

const REASONS = {
  "about-others": "It is also about someone else, and handing it over would disclose their data.",
  lost: "It was damaged in storage, and can no longer be read.",
};

/**
 * What the person may be told of an item that they do not get. An id, a digest or a size could reveal another's data.
 */
export interface Omission {
  readonly reason: keyof typeof REASONS;
  readonly explanation: string;
  /** The day, in UTC. */
  readonly savedOn: string;
  /** Only of a lost item that is about nobody else. */
  readonly id?: string;
}

/** Describes the items in order of day, since their order by id would reveal something of the ids. */
export function omissionsOf(items: readonly PersonalRevision[]): Omission[] {
  const omissions = items.map(({ id, savedAt, aboutOthers, lost }): Omission => {
    const reason = lost ? "lost" : "about-others";
    return { reason, explanation: REASONS[reason], savedOn: dayOf(savedAt), ...(!aboutOthers && { id }) };
  });
  return omissions.sort((a, b) => a.savedOn.localeCompare(b.savedOn) || a.reason.localeCompare(b.reason));
}
