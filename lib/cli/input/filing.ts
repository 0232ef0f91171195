import { type Command, Option } from "commander";
import type { ForgetOptions } from "../../client/methods/requests.ts";
import { zoneNamed } from "../../features/register/zones.ts";
import { END_REASON_CODES } from "../../forget/requests/end-reasons.ts";
import { instant } from "./arguments.ts";

export type FilingOptions = Pick<ForgetOptions, "reason" | "ticket" | "regime" | "receivedAt">;

export type FilingFlags = Omit<FilingOptions, "receivedAt"> & { readonly received?: number };

/** As `instant`, but a date alone is the user's own. */
export function ownInstant(text: string): number {
  const time = instant(text);
  return text.includes("T") ? time : new Date(`${text}T00:00`).getTime();
}

export function withFilingFlags(command: Command): Command {
  const regime = new Option("--regime <law>", "sets the due date; default: gdpr if people are named");
  return command
    .option("--reason <text>", "shown in the register, and erased when the request ends")
    .option("--ticket <reference>", "your own reference, by which the register finds the request")
    .option("--received <date>", "when the person asked; default: now", ownInstant)
    .addOption(regime.choices(["gdpr", "ccpa", "none"]));
}

export const reasonCodeOption = (): Option =>
  new Option("--reason-code <code>", "why, which is kept for good").choices(END_REASON_CODES);

export function filingFrom({
  reason,
  ticket,
  regime,
  received,
}: FilingFlags): FilingOptions & Pick<ForgetOptions, "timeZone"> {
  return { reason, ticket, regime, receivedAt: received, timeZone: zoneNamed() };
}
