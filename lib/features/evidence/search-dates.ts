import { DateTime, Info } from "luxon";

/** A day, or with parts left out a month, a year, or a day in any year. */
export type DateParts = Partial<Record<"year" | "month" | "day", number>>;

export interface TypedDate {
  /** `4/1/2027` has two readings. */
  readonly readings: readonly DateParts[];
  /** The text without the date. */
  readonly rest: string;
}

const MONTHS = Info.months("long", { locale: "en" }).map((name) => name.toLowerCase());
const MONTH_NAMES = [...MONTHS, "sept", ...MONTHS.map((name) => name.slice(0, 3))];

const YEAR = String.raw`(?<year>(?:19|20|21)\d\d)`;
const SHORT_YEAR = String.raw`(?<year>(?:19|20|21)?\d\d)`;
const MONTH = String.raw`(?<month>\d\d?)`;
const NAME = String.raw`(?<month>${MONTH_NAMES.join("|")})\.?`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?`;
/** Either of these may be the day. */
const EITHER = String.raw`(?<first>\d\d?)[-/.](?<second>\d\d?)`;
/** A time that was copied along with a date, with its zone. */
const TIME = String.raw`(?:(?:t|,? (?:at )?)\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?:z| ?(?:utc|gmt|[a-z]{1,3}[sde]t))?(?:[+-][\d:]+)?)?`;

/** The fullest first. */
const SPELLINGS = [
  `${YEAR}[-/.]${MONTH}[-/.]${DAY}`,
  `${YEAR}[年년] ?${MONTH}[月월](?: ?${DAY}[日일])?`,
  String.raw`${YEAR}(?<month>\d\d)(?<day>\d\d)`,
  `${EITHER}[-/.]${SHORT_YEAR}`,
  `${DAY}[- ]?(?:of )?${NAME},?[- ]?${SHORT_YEAR}`,
  `${NAME} ${DAY},? ${YEAR}`,
  `${NAME},?[- ]${YEAR}`,
  `${DAY}[- ]?(?:of )?${NAME}`,
  `${NAME} ${DAY}`,
  `${YEAR}[-/.]${MONTH}`,
  `${MONTH}[-/.]${YEAR}`,
  String.raw`${EITHER}\.?`,
  "(?<relative>today|yesterday)",
  NAME,
  YEAR,
].map((spelling) => new RegExp(`(?<=^| )${spelling}${TIME}(?=$|[ ,])`));

function readingsOf(parts: Partial<Record<string, string>>, now: DateTime): DateParts[] {
  if (parts.relative) {
    const { year, month, day } = now.minus({ days: parts.relative === "yesterday" ? 1 : 0 });
    return [{ year, month, day }];
  }
  const numberOf = (text?: string): number | undefined =>
    text === undefined ? undefined : Number(text) || MONTHS.findIndex((name) => name.startsWith(text)) + 1;
  const year = numberOf(parts.year?.padStart(4, "20"));
  const [first, second] = [numberOf(parts.first), numberOf(parts.second)];
  if (first === undefined) return [{ year, month: numberOf(parts.month), day: numberOf(parts.day) }];
  return [
    { year, month: second, day: first },
    { year, month: first, day: second },
  ];
}

/** Finds a date in lower-case text whose words are one space apart. `now` is in the time zone of whoever typed it. */
export function dateIn(text: string, now: DateTime): TypedDate | undefined {
  for (const spelling of SPELLINGS) {
    const found = spelling.exec(text);
    if (found?.groups) return { readings: readingsOf(found.groups, now), rest: text.replace(spelling, " ") };
  }
  return undefined;
}

export function fallsOn(time: number, zone: string, readings: readonly DateParts[]): boolean {
  const date = DateTime.fromMillis(time, { zone });
  return readings.some(
    ({ year = date.year, month = date.month, day = date.day }) =>
      year === date.year && month === date.month && day === date.day,
  );
}
