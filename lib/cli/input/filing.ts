import { type Command, Option } from "commander";
import type { ForgetOptions } from "../../client/methods/requests.ts";
import { instant } from "./arguments.ts";

export type FilingOptions = Pick<ForgetOptions, "reason" | "ticket" | "regime" | "receivedAt">;

export type FilingFlags = Omit<FilingOptions, "receivedAt"> & { readonly received?: number };

export function withFilingFlags(command: Command): Command {
  const regime = new Option("--regime <law>", "sets the due date; default: gdpr if people are named");
  return command
    .option("--reason <text>", "shown in the register, and erased when the request ends")
    .option("--ticket <reference>", "your own reference, by which the register finds the request")
    .option("--received <date>", "when the person asked; default: now", instant)
    .addOption(regime.choices(["gdpr", "ccpa", "none"]));
}

export function filingFrom({ reason, ticket, regime, received }: FilingFlags): FilingOptions {
  return { reason, ticket, regime, receivedAt: received };
}
