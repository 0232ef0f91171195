// Lengths of time are in milliseconds, as the clock is, unless their name says otherwise.
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const HOUR_SECONDS = HOUR / 1000;
export const DAY_SECONDS = DAY / 1000;

/** Nine characters that sort as the times do, to start an id with. */
export function sortableTime(time: number): string {
  return Math.floor(time).toString(36).padStart(9, "0");
}

/** The UTC date, as `2030-01-31`. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
