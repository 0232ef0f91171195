import { DateTime } from "luxon";
import { DAY, HOUR } from "../../kernel/common/time.ts";
import { invalid } from "../../kernel/errors/errors.ts";

/** Days, calendar months or calendar years: `30d`, `18mo`, `7y`. */
export type Period = string;

const LONGEST = { days: 36_525, months: 1200 };

interface PeriodLength {
  readonly unit: "days" | "months";
  readonly amount: number;
}

function spanOf(period: Period): PeriodLength {
  const [, number, suffix] = /^([1-9]\d*)(d|mo|y)$/.exec(period) ?? [];
  const unit = suffix === "d" ? "days" : "months";
  const amount = Number(number) * (suffix === "y" ? 12 : 1);
  if (amount <= LONGEST[unit]) return { unit, amount };
  throw invalid("invalid_period", `"${period}" is not a period. Give 1 day to 100 years, written as 30d, 18mo or 7y.`);
}

export function checkPeriod(period: Period): void {
  spanOf(period);
}

export function checkDocumentPeriod(period: Period): void {
  const { unit, amount } = spanOf(period);
  if (amount >= (unit === "days" ? 365 : 12)) return;
  throw invalid("period_too_short", `A document's period cannot be under a year, and ${period} is.`);
}

/** The first moment at which something that started at a given time is due. */
export type PeriodEnd = (start: number) => number;

/** In UTC, where every day is equally long: the calendar is asked once for each day, however much started on it. */
export function periodEndOf(period: Period): PeriodEnd {
  const { unit, amount } = spanOf(period);
  const lengths = new Map<number, number>();
  return (start) => {
    const day = Math.floor(start / DAY) * DAY;
    const length =
      lengths.get(day) ??
      DateTime.fromMillis(day, { zone: "utc" })
        .plus({ [unit]: amount })
        .toMillis() - day;
    lengths.set(day, length);
    return Math.floor(start) + length;
  };
}

/** Nothing that starts from `time` on is due before this. A month from 31 January ends on the same day as from the 30th. */
export function earliestEnd(ending: PeriodEnd, time: number): number {
  return Math.min(ending(time), ending((Math.floor(time / DAY) + 1) * DAY));
}

/** Whether anything could end sooner under `next`. No period means no end. */
export function mayEndSooner(next: Period | undefined, current: Period | undefined): boolean {
  if (next === undefined || current === undefined) return next !== undefined;
  const [a, b] = [spanOf(next), spanOf(current)];
  if (a.unit === b.unit) return a.amount < b.amount;
  return a.amount * (a.unit === "days" ? 1 : 28) < b.amount * (b.unit === "days" ? 1 : 31);
}

export const nextHour = (time: number): number => (Math.floor(time / HOUR) + 1) * HOUR;
