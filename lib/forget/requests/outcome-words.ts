// People's outcomes, in the words that the CLI, the console and receipts share. Nothing here may import Node's modules.
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { PersonOutcome, PersonSummary } from "./person-outcome.ts";
import type * as schemas from "./schemas.ts";

/** How many people had each outcome. */
export type PeopleCounts = Inferred<typeof schemas.peopleCounts>;

const OUTCOME_WORDS: Record<PersonOutcome, string> = {
  erased: "erased",
  partly: "partly erased",
  held: "on hold",
  "already-erased": "erased before",
  "nothing-found": "not found",
};

const OUTCOMES = Object.keys(OUTCOME_WORDS) as PersonOutcome[];

/** Someone who was named by two identifiers counts once. */
export function countOutcomes(people: readonly Partial<PersonSummary>[]): PeopleCounts {
  const count = (outcome: PersonOutcome): number =>
    people.filter((person) => person.outcome === outcome && person.sameAs === undefined).length;
  return Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count(outcome)])) as PeopleCounts;
}

/** Such as "3 erased, 1 not found". */
export function peopleInWords(counts: PeopleCounts): string {
  return OUTCOMES.flatMap((outcome) =>
    counts[outcome] > 0 ? `${counts[outcome].toLocaleString("en")} ${OUTCOME_WORDS[outcome]}` : [],
  ).join(", ");
}

export function notFoundInWords(identifiers: number): string {
  const [subject, them] =
    identifiers === 1 ? ["1 identifier", "it"] : [`${identifiers.toLocaleString("en")} identifiers`, "them"];
  return `${subject} matched nobody, so nothing in the store is erased for ${them}. Data saved under another identifier stays.`;
}
