// Handles are made from this library's answers, so package.json pins its version.
import { Metadata, parseDigits, parsePhoneNumberFromString } from "libphonenumber-js/min";

/** Only a number with its country code: the same national digits are different people in different countries. */
const INTERNATIONAL = /^(?:tel: ?)?\(?[+＋]([\p{Nd}\p{Pd}\s()（）./−]+)(?:(?:;ext=|,? ?(?:ext\.?|x) ?)(\d+))?$/iu;
/** E.164 allows 15 digits, and one more may be a trunk prefix. Anything shorter than 7 is some other id. */
const FULL_NUMBER = /^[1-9]\d{6,15}$/;

/** What the library's `Metadata` can do, beyond its types. */
interface NumberingPlans {
  hasCallingCode(code: string): boolean;
  selectNumberingPlan(code: string): void;
  nationalPrefixForParsing(): string | undefined;
}

/** By the first three digits of a number, which settle its country code. */
const trunkPrefixes = new Map<string, RegExp | undefined>();

/** Matches the trunk prefix in a number that starts with these digits, if its country has one. */
function trunkPrefixPattern(digits: string): RegExp | undefined {
  const plans = new Metadata() as unknown as NumberingPlans;
  const code = [1, 2, 3].map((length) => digits.slice(0, length)).find((each) => plans.hasCallingCode(each));
  if (!code) return undefined;
  plans.selectNumberingPlan(code);
  const prefix = plans.nationalPrefixForParsing();
  return prefix ? new RegExp(`(?<=^\\+${code})(?:${prefix})`) : undefined;
}

function mayHaveTrunkPrefix(number: string): boolean {
  const start = number.slice(1, 4);
  if (!trunkPrefixes.has(start)) trunkPrefixes.set(start, trunkPrefixPattern(start));
  return Boolean(trunkPrefixes.get(start)?.exec(number)?.[0]);
}

/** Drops a prefix that is dialled only within the country, like the 0 in `+44 (0)20 7946 0958`. */
function withoutTrunkPrefix(number: string): string {
  // Parsing is slow, and changes no other number.
  const parsed = mayHaveTrunkPrefix(number) ? parsePhoneNumberFromString(number) : undefined;
  return parsed && parsed.number !== number && parsed.isValid() ? parsed.number : number;
}

/** In ASCII. Nothing, if some are of a script that the library does not know, since it would skip those. */
function digitsIn(text: string): string | undefined {
  const written = text.replace(/\P{Nd}/gu, "");
  if (!/\D/.test(written)) return written;
  const digits = parseDigits(written);
  return digits.length === [...written].length ? digits : undefined;
}

/** A plus and digits, as E.164 has it. An extension follows as `;ext=12`. */
export function canonicalPhone(text: string): string | undefined {
  const [, written, extension] = INTERNATIONAL.exec(text) ?? [];
  if (written === undefined) return undefined;
  const digits = digitsIn(written);
  if (!digits || !FULL_NUMBER.test(digits)) return undefined;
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
