import { DateTime } from "luxon";
import type { Regime, RegisterTerms } from "../../forget/requests/register-terms.ts";

/** Both count from the day of receipt: GDPR Article 12(3), and California Civil Code 1798.130(a)(2). */
const PERIODS: Record<Exclude<Regime, "none">, Record<"first" | "extended", { months?: number; days?: number }>> = {
  gdpr: { first: { months: 1 }, extended: { months: 3 } },
  ccpa: { first: { days: 45 }, extended: { days: 90 } },
};

/** The end of the last day, in the request's time zone. A month that lacks the day of receipt gives its own last day. */
export function dueAt({ regime, receivedAt, extension, timeZone = "utc" }: RegisterTerms): number | undefined {
  if (regime === "none") return undefined;
  return DateTime.fromMillis(receivedAt, { zone: timeZone })
    .plus(PERIODS[regime][extension ? "extended" : "first"])
    .endOf("day")
    .toMillis();
}
