// The console uses this too, so nothing here may import Node's modules.

import { count } from "../../kernel/common/count.ts";
import type { Difference } from "./differences.ts";

export const UNITS = { d: "day", mo: "month", y: "year" } as const;

/** Writes a moment, with its zone. */
export type MomentFormat = (time: number) => string;

export function splitPeriod(period = ""): { amount: string; unit: keyof typeof UNITS } {
  const [, amount = "", unit = "y"] = /^(\d+)(d|mo|y)$/.exec(period) ?? [];
  return { amount, unit: unit as keyof typeof UNITS };
}

export function periodInWords(period: string | undefined): string {
  const { amount, unit } = splitPeriod(period);
  return period === undefined ? "no period" : count(Number(amount), UNITS[unit]);
}

export function prefixInWords(prefix: string | undefined): string {
  if (prefix === undefined) return "Ids with a forgotten or lost prefix";
  return prefix === "" ? "All artifacts" : `Ids that start with ${prefix}`;
}

export function differenceInWords(difference: Difference, moment: MomentFormat): string {
  if (difference.setting === "demo") return difference.to ? "Became a demo tenant" : "Ceased to be a demo tenant";
  if (difference.setting === "closure") {
    const { from, to } = difference;
    if (!to) return "The account was reopened";
    const was = from ? `, in place of ${moment(from.closedAt)}` : "";
    return `The account closes at ${moment(to.closedAt)}${was}. Its 30 days end at ${moment(to.downloadUntil)}`;
  }
  const subject =
    difference.setting === "prefix"
      ? prefixInWords(difference.prefix)
      : { documents: "Documents", messages: "Messages" }[difference.setting];
  return `${subject}: from ${periodInWords(difference.from)} to ${periodInWords(difference.to)}`;
}
