import type { PersonHistory } from "../../client/methods/people.ts";
import { notFoundInWords } from "../../forget/requests/outcome-words.ts";
import { count } from "../../kernel/common/count.ts";

/** What to try when an identifier leads to nobody. */
export function whatToTry(store: string): string[] {
  return [
    "  Check the spelling.",
    `  If their data is under a user id, link the two: forgetgate people alias ${store} USER_ID WHO`,
    `  To list data with no owner: forgetgate people unattributed ${store}`,
  ];
}

export function notFoundLines(store: string, identifiers = 0): string[] {
  const elsewhere = "  To look in other stores: forgetgate erase --all-stores --subject WHO --dry-run";
  return identifiers > 0 ? [notFoundInWords(identifiers), ...whatToTry(store), elsewhere] : [];
}

/** Where a person stands in a store, and what can be done about it. */
export function standingLines(store: string, who: string, status: PersonHistory["status"]): string[] {
  const signUp = `  If they have signed up since: forgetgate people alias ${store} NEW_USER_ID WHO --readmit`;
  switch (status) {
    case "present":
      return [`${who} is known to ${store}.`];
    case "erased":
      return [`${who} was erased from ${store}.`, signUp];
    case "not-found":
      return [
        `${who} was not found in ${store}: an erasure barred it, and removed nothing for it.`,
        ...whatToTry(store),
        signUp,
      ];
    case "unknown":
      return [`${who} is not known to ${store}.`];
  }
}

export function hitsLeftLines({ hitsLeft }: PersonHistory): string[] {
  return hitsLeft ? [`The store still has ${count(hitsLeft, "hit")} of a search that went with their erasure.`] : [];
}
