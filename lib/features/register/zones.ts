// A request's dates are those of the time zone in which it was filed, so every reader sees the same ones.
// The console uses this too, so nothing here may import Node's modules.

/** The usual spelling of a time zone's name, if there is such a zone. With no name, that of this machine's zone. */
export function zoneNamed(timeZone?: string): string | undefined {
  try {
    const name = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    // A machine whose zone is not set properly reports one that cannot be used.
    return timeZone === undefined && name !== undefined ? zoneNamed(name) : name;
  } catch {
    return undefined;
  }
}

const formats = new Map<string, Intl.DateTimeFormat>();

/** The date at a moment, as `2030-01-31`. */
export function dateIn(time: number, timeZone = "UTC"): string {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat("en", { timeZone, year: "numeric", month: "2-digit", day: "2-digit" });
  formats.set(timeZone, format);
  const { year, month, day } = Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
  return `${year}-${month}-${day}`;
}
