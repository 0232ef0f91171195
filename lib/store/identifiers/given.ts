import { invalid } from "../../kernel/errors/errors.ts";

/** A person's identifier as a caller gives it. A whole number stands for its digits. */
export type GivenIdentifier = string | number;

/** In one call that only asks about people. The client splits longer lists. */
export const MAX_IDENTIFIERS = 10_000;

/** Why a number cannot stand for a person. */
export function numberFault(given: number): string | undefined {
  if (!Number.isInteger(given)) return `${given} is not a whole number`;
  if (Number.isSafeInteger(given)) return undefined;
  return `${given} is not a safe integer, so its last digits may be another person's. Give it as a string`;
}

/** The digits of a number. Text is left as it was typed. */
export function identifierText(given: GivenIdentifier): string {
  const fault = typeof given === "number" ? numberFault(given) : undefined;
  if (fault) throw invalid("invalid_text", `The person's identifier ${fault}.`);
  return typeof given === "number" ? String(given) : given;
}
