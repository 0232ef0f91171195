import { assertText } from "../../kernel/graft/text.ts";
import { addressIn, addressVariants, BARE_ADDRESS, canonicalAddress, faultOfAddress } from "./address.ts";
import { type GivenIdentifier, identifierText } from "./given.ts";
import { trimmed, visible } from "./invisible.ts";
import { canonicalPhone, phoneVariants } from "./phone.ts";
import { canonicalUuid, uuidVariants } from "./uuid.ts";

export { trimmed };

/** In one request, and so in one list. */
export const MAX_PEOPLE = 5000;

/** An ordinary id, or a plain address in lower case: text that no rule changes, and that has no other spelling. */
const ORDINARY = /^(?!.*(?:xn--|-.{4}-.{4}-.{4}-))(?:[\w-]+|[a-z\d][a-z\d._+-]*@[a-z\d.-]*[a-z\d])$/;

function checkedText(given: GivenIdentifier): string {
  const typed = identifierText(given);
  const text = typeof typed === "string" ? trimmed(typed) : typed;
  assertText(text, "person's identifier");
  return text;
}

function tidied(text: string): string {
  // An id made only of invisible characters is still someone's.
  const seen = (trimmed(visible(text)) || text).normalize("NFC");
  return canonicalUuid(seen) ?? canonicalPhone(seen) ?? canonicalAddress(seen) ?? seen;
}

/**
 * The one spelling from which a handle is made. Addresses, UUIDs and international phone numbers each have a rule.
 * Any other id only loses invisible characters and is put in NFC, since ids may differ by case or zeros alone.
 */
export function normalizeIdentifier(given: GivenIdentifier): string {
  let text = checkedText(given);
  if (ORDINARY.test(text)) return text;
  // One rule can uncover work for another, as when a `mailto:` link escapes an invisible character.
  for (let next = tidied(text); next !== text; next = tidied(text)) text = next;
  return checkedText(text);
}

/** Normalised, without repeats, in order. */
export function distinctIdentifiers(given: readonly GivenIdentifier[]): string[] {
  return [...new Set(given.map(normalizeIdentifier))];
}

/** The rule by which version 0.1 made handles. They are still stored, and cannot be recomputed. */
function formerRule(text: string): string {
  return (BARE_ADDRESS.test(text) ? text.toLowerCase() : text).normalize("NFC");
}

/** What version 0.1 made of the text as typed. */
export function formerSpelling(given: GivenIdentifier): string {
  return formerRule(checkedText(given));
}

function likelyVariants(canonical: string): string[] {
  if (canonicalUuid(canonical)) return uuidVariants(canonical);
  return canonicalPhone(canonical) ? phoneVariants(canonical) : addressVariants(canonical);
}

/**
 * The other texts from which a stored handle for this identifier may have been made: the former rule's result for the
 * text as typed, and for its likely variants. Hash them as they are.
 */
export function formerSpellings(given: GivenIdentifier): string[] {
  const typed = checkedText(given);
  if (ORDINARY.test(typed)) return [];
  const canonical = normalizeIdentifier(typed);
  const variants = [addressIn(typed) ?? typed, ...likelyVariants(canonical)].map(formerRule);
  // A variant that reads as someone else, such as a national format with other digits, must not be looked up.
  const theirs = variants.filter((variant) => variant !== canonical && tidied(variant) === canonical);
  return [...new Set([formerRule(typed), ...theirs])].filter((spelling) => spelling !== canonical);
}

/** Whether it is a way to reach someone, which tends to outlast their user id. */
export function isAddressOrPhone(given: GivenIdentifier): boolean {
  const canonical = normalizeIdentifier(given);
  return BARE_ADDRESS.test(canonical) || canonicalPhone(canonical) !== undefined;
}

/** Why the text looks like a broken address or like two, in words that follow it: `"a@" has nothing after its @`. */
export function addressFault(given: GivenIdentifier): string | undefined {
  return faultOfAddress(normalizeIdentifier(given));
}
