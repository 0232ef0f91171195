// The CLI and the console use this too, so nothing here may import Node's modules.

import type { UnreadCause } from "../../forget/requests/search-words.ts";
import { count } from "../../kernel/common/count.ts";

/** Where in a record a term can lie. */
export const HIT_PLACES = ["payload", "id", "media-type", "stream", "decision"] as const;
export type HitPlace = (typeof HIT_PLACES)[number];

const UNREAD_NOUNS: Readonly<Record<UnreadCause, string>> = {
  compressed: "compressed payload",
  encrypted: "encrypted payload",
  pdf: "PDF",
  media: "picture or sound file",
  binary: "other binary payload",
  damaged: "damaged or lost record",
};

/** Such as "2 compressed payloads, 1 PDF". Empty if all was read. */
export function unreadInWords(unread: Partial<Record<UnreadCause, number>>): string {
  return Object.entries(UNREAD_NOUNS)
    .map(([cause, noun]) => ({ noun, amount: unread[cause as UnreadCause] ?? 0 }))
    .filter(({ amount }) => amount > 0)
    .map(({ amount, noun }) => count(amount, noun))
    .join(", ");
}

export function aliasesInWords(aliases: number): string {
  return `${count(aliases, "other identifier")} of the people named could be recognised only as a whole word, address or phone number, because the store keeps just a hash of each.`;
}

export function termsInWords({ texts, people }: { readonly texts: number; readonly people: number }): string {
  const whom = people === 1 ? "1 person" : `${people.toLocaleString("en")} people`;
  return [...(people > 0 ? [whom] : []), ...(texts > 0 ? [count(texts, "text")] : [])].join(" and ");
}
