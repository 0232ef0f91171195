import { ForgetgateError } from "../../../kernel/errors/errors.ts";
import { addressFault, normalizeIdentifier } from "../../../store/identifiers/identifier.ts";
import type { SheetCell } from "./sheet.ts";

// What a cell's text looks like: an address, an id, a header, or a remark.

/** Stricter than what the store takes for an address, so that stray quotes and typos are caught. */
const ADDRESS =
  /^[^\s@,;:<>()[\]\\"'=\ufffd][^\s@,;:<>()[\]\\"\ufffd]{0,127}@(?:[\p{L}\p{M}\p{N}_-]{1,63}\.){1,8}[\p{L}\p{M}\p{N}-]{2,63}$/u;
/** Has an @, or is one word that ends like a domain. */
const NEAR_ADDRESS = /[@＠]|^\S*[\p{L}\p{N}]\.\p{L}{2,}$/u;
const DATE = /^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d\d?:\d\d[\d:.Z+-]*)?$/;

const MAX_HEADER_CHARACTERS = 60;
const MAIL_WORD = /^e?mail(s|id|ad+r.*)?$|.email$|courriel|correo|sähköposti|epost|почт|メール|邮箱|郵件|이메일/u;
const HEADER_WORDS = new Set(
  `e mail email emails address addresses adresse adres indirizzo dirección endereço courriel correo electrónico
  électronique post contact contacts kontakt contacto name names nom nome nombre naam vorname nachname first last full
  user users username userid login customer customers kunde kundennummer client cliente account member employee person
  people subject subjects recipient recipients requester subscriber id ids identifier identifiers uid uuid guid key
  number no nr ref reference phone mobile tel telephone work home primary personal external data who`.split(/\s+/),
);
const TITLE_WORD = /^(erase|erasures?|delete|deletions?|requests?|list|export|gdpr|ccpa)$/;
const PLACEHOLDER = /^(n\/?a|n\.a\.|none|null|nil|nan|undefined|unknown|missing|tbd|tbc|(no|not|without) .*)$/i;
const TOTAL =
  /^((grand |sub-?)?totals?|sum|summe|gesamt|count|anzahl)(\s*$|\s*:|\s+\S)|^\(?\d+ (rows?|records?|people)\b/i;

/** The canonical form, unless the text cannot be an identifier. */
export function canonicalOf(text: string): string | undefined {
  try {
    return normalizeIdentifier(text);
  } catch (error) {
    if (error instanceof ForgetgateError) return undefined;
    throw error;
  }
}

/** One email address, in any spelling that an erasure accepts. */
export function isAddress(text: string): boolean {
  return text.includes("@") && ADDRESS.test(canonicalOf(text) ?? "") && addressFault(text) === undefined;
}

export const hasDigit = (text: string): boolean => /\p{N}/u.test(text);
export const isPhrase = (text: string): boolean => /\s/.test(text) && /\p{L}/u.test(text);
export const isPlaceholder = (text: string): boolean => PLACEHOLDER.test(text);
export const isTotal = (text: string): boolean => TOTAL.test(text);

/** Headers match whatever their case, spacing and punctuation. */
export const folded = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_.:*-]/g, "");

function wordsOf(text: string): string[] {
  if (text.length > MAX_HEADER_CHARACTERS || /[@＠]/.test(text) || isPlaceholder(text)) return [];
  const spaced = text.normalize("NFKC").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Made only of words that head columns of people, such as `Work e-mail` or `customer_id`. */
export function isPlainHeader(text: string): boolean {
  const words = wordsOf(text);
  return words.length > 0 && words.every((word) => HEADER_WORDS.has(word));
}

/** A weaker sign than `isPlainHeader`, such as `Mailadresse` or `People to erase`. */
export function mayBeHeader(text: string): boolean {
  const words = wordsOf(text);
  if (NEAR_ADDRESS.test(text) || words.some(isPlaceholder)) return isPlainHeader(text);
  if (words.some((word) => MAIL_WORD.test(word))) return true;
  return isPlainHeader(text) || (isPhrase(text) && words.some((word) => TITLE_WORD.test(word)));
}

/** Meant as an address, whether or not it is a valid one. */
export const hasAddressSign = (text: string): boolean => /[^\s][@＠]|[@＠][^\s]|\s[@＠]\s\S+\.\p{L}/u.test(text);

/** An address, a broken one, a number, or one word with a digit in it. */
export function looksLikeIdentifier({ text, isDate }: SheetCell): boolean {
  if (isDate || DATE.test(text) || isPlainHeader(text)) return false;
  return NEAR_ADDRESS.test(text.slice(0, 1024)) || (hasDigit(text) && !isPhrase(text));
}
