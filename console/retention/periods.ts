import type { OutputOf } from "../../lib/app/api/registry.ts";
import { count } from "../parts/format.ts";

export type Settings = OutputOf<"retentionSettings">;

export const UNITS = { d: "day", mo: "month", y: "year" } as const;

export function splitPeriod(period = ""): { amount: string; unit: keyof typeof UNITS } {
  const [, amount = "", unit = "y"] = /^(\d+)(d|mo|y)$/.exec(period) ?? [];
  return { amount, unit: unit as keyof typeof UNITS };
}

export function periodInWords(period: string | undefined): string {
  const { amount, unit } = splitPeriod(period);
  return period === undefined ? "Kept until someone erases it" : count(Number(amount), UNITS[unit]);
}
