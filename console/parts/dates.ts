/** The moment at which the day in a date input starts, in the reader's time zone. */
export function timeOf(date: string | undefined): number | undefined {
  // With a time and no offset, a date is read as local. Alone, it is read as UTC.
  return date === undefined ? undefined : new Date(`${date}T00:00`).getTime();
}

/** The reader's own date at a moment, as a date input takes it. */
export function dateOf(at: number | string = Date.now()): string {
  const moment = new Date(at);
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Such as `Australia/Sydney`. */
export const READER_ZONE: string = new Intl.DateTimeFormat().resolvedOptions().timeZone;

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const CLOCK = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
const IN_UTC = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

/** Such as "2 Jan 2027", in the reader's time zone. */
export const dayInWords = (moment: Date): string => DAY.format(moment);

/** Such as "09:30 GMT+11". */
export const clockInWords = (moment: Date): string => CLOCK.format(moment);

/** Such as "2 Jan 2027, 09:30 GMT+11", for use inside a text. */
export const momentInWords = (at: number): string => `${dayInWords(new Date(at))}, ${clockInWords(new Date(at))}`;

/** Such as "GMT+11". It depends on the moment, because of summer time. */
export const zoneInWords = (moment: Date): string =>
  CLOCK.formatToParts(moment).find(({ type }) => type === "timeZoneName")?.value ?? READER_ZONE;

export const utcInWords = (moment: Date): string => `${IN_UTC.format(moment)} UTC`;
