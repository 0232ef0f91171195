// Handles are made from this library's answers, so package.json pins its version.
import { parseDigits, parsePhoneNumberFromString } from "libphonenumber-js/min";

/** Only a number with its country code: the same national digits are different people in different countries. */
const INTERNATIONAL = /^(?:tel: ?)?\(?[+＋]([\p{Nd}\p{Pd}\s()（）./−]+)(?:(?:;ext=|,? ?(?:ext\.?|x) ?)(\d+))?$/iu;
/** E.164 allows 15 digits, and one more may be a trunk prefix. Anything shorter than 7 is some other id. */
const FULL_NUMBER = /^[1-9]\d{6,15}$/;

/** Drops a prefix that is dialled only within the country, like the 0 in `+44 (0)20 7946 0958`. */
function withoutTrunkPrefix(number: string): string {
  const parsed = parsePhoneNumberFromString(number);
  return parsed && parsed.number !== number && parsed.isValid() ? parsed.number : number;
}

/** A plus and digits, as E.164 has it. An extension follows as `;ext=12`. */
export function canonicalPhone(text: string): string | undefined {
  const [, written, extension] = INTERNATIONAL.exec(text) ?? [];
  if (written === undefined) return undefined;
  const digits = parseDigits(written);
  // The library skips the digits of scripts that it does not know.
  if (!FULL_NUMBER.test(digits) || digits.length !== written.match(/\p{Nd}/gu)?.length) return undefined;
  return `${withoutTrunkPrefix(`+${digits}`)}${extension === undefined ? "" : `;ext=${extension}`}`;
}

/** The usual ways to print a number. */
export function phoneVariants(number: string): string[] {
  const parsed = parsePhoneNumberFromString(number);
  if (!parsed) return [];
  const spaced = parsed.formatInternational();
  const national = `+${parsed.countryCallingCode} ${parsed.formatNational()}`;
  return [spaced, spaced.replaceAll(" ", "-"), national, `tel:${number}`];
}

/** How a number is written within its country. These name nobody for certain, so they serve only to search for it. */
export function nationalSpellings(number: string): string[] {
  const parsed = parsePhoneNumberFromString(number);
  const national = parsed?.isValid() ? parsed.formatNational() : undefined;
  return national ? [national, national.replace(/\D/g, ""), national.match(/\d+/g)?.join("-") ?? national] : [];
}
