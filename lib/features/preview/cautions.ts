// The console uses this too, so nothing here may import Node's modules.
import { itemsIn } from "../../forget/requests/counts.ts";
import { countOutcomes } from "../../forget/requests/outcome-words.ts";
import { count } from "../../kernel/common/count.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as register from "../register/schemas.ts";
import type * as schemas from "./schemas.ts";

/** What an approver is warned of, whether they approve one request or many. */
export type Cautions = Inferred<typeof register.cautions>;

export function cautionsOf(explanation: Inferred<typeof schemas.explanation>): Cautions {
  const { counts, evidence, heldRedacts = 0, others, unanswered = [], people = [], backups } = explanation;
  return {
    redacts: (evidence?.redacts ?? 0) + heldRedacts,
    heldRedacts,
    shared: others?.revisions ?? 0,
    otherPeople: others?.people ?? 0,
    unanswered,
    notFound: countOutcomes(people)["nothing-found"],
    onlyInBackups: itemsIn(counts) === 0 && backups.length > 0,
  };
}

export function redactsInWords({ redacts, heldRedacts }: Cautions): string {
  const all = count(redacts, "signed document or message", "signed documents or messages");
  if (heldRedacts === 0) return all;
  return heldRedacts === redacts ? `${all} when holds end` : `${all}, ${heldRedacts} of them when holds end`;
}

/** Each line continues "The request". */
export function cautionsInWords(
  cautions: Cautions,
  request: { readonly approval?: unknown; readonly search?: { readonly hits: number } | undefined },
): string[] {
  const { redacts, shared, otherPeople, unanswered, notFound, onlyInBackups } = cautions;
  const people = count(otherPeople, "other person", "other people");
  const hits = request.search?.hits ?? 0;
  return [
    request.approval !== undefined && "has changed since an earlier approval",
    redacts > 0 && `redacts ${redactsInWords(cautions)}, other signers included`,
    shared > 0 && `takes ${count(shared, "revision")} also about ${people}`,
    unanswered.length > 0 && "erases someone who is waiting for a copy of their data",
    notFound > 0 && `names ${count(notFound, "identifier")} that matched nobody`,
    onlyInBackups && "removes what only the managed backups still have",
    hits > 0 && `has a search with ${count(hits, "hit")}, and this approval adds none to it`,
  ].filter((line) => line !== false);
}
