import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  checkDocumentPeriod,
  checkPeriod,
  earliestEnd,
  mayEndSooner,
  periodEndOf,
} from "../../../lib/features/retention/period.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";

describe("periods", () => {
  it.each([
    ["2030-03-10T12:00:00.000Z", "30d", "2030-04-09T12:00:00.000Z"],
    ["2030-01-31T23:59:59.999Z", "1mo", "2030-02-28T23:59:59.999Z"],
    ["2032-02-29T08:00:00.000Z", "1y", "2033-02-28T08:00:00.000Z"],
    ["2031-06-01T00:00:00.000Z", "1y", "2032-06-01T00:00:00.000Z"],
  ])("from %s, %s ends at %s", (start, period, end) => {
    expect(new Date(periodEndOf(period)(Date.parse(start))).toISOString()).toBe(end);
  });

  it.each(["", "0d", "-1d", "1.5y", "30", "3m", "101y", "1e3d", " 1y", "1y\n"])("refuses %j", (period) => {
    expect(() => checkPeriod(period)).toThrow(expect.objectContaining({ code: "invalid_period" }));
  });

  it("holds a document's period to a year", () => {
    for (const period of ["364d", "11mo"]) expect(() => checkDocumentPeriod(period)).toThrow("under a year");
    for (const period of ["365d", "12mo", "1y"]) expect(() => checkDocumentPeriod(period)).not.toThrow();
  });

  const time = fc.integer({ min: Date.UTC(2031, 11, 1), max: Date.UTC(2032, 3, 1) });
  const period = fc.constantFrom("1d", "28d", "30d", "31d", "365d", "366d", "1mo", "2mo", "12mo", "1y");

  it("knows a time before which nothing that starts later can end", () => {
    const holds = (length, now, delay) => periodEndOf(length)(now + delay) >= earliestEnd(periodEndOf(length), now);
    expect(fc.check(fc.property(period, time, fc.nat(3 * DAY), holds), { numRuns: 2000 }).failed).toBe(false);
  });

  it("never takes a shortening for a lengthening", () => {
    const holds = (next, current, start) =>
      mayEndSooner(next, current) || periodEndOf(next)(start) >= periodEndOf(current)(start);
    expect(fc.check(fc.property(period, period, time, holds), { numRuns: 2000 }).failed).toBe(false);
  });
});
