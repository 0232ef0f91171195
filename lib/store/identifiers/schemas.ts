import { z } from "zod";
import { numberFault } from "./given.ts";

/** A person's identifier. Text reaches the core as it was typed, since handles of earlier releases were made from that. */
export const identifier = z
  .union([z.string(), z.number()], { error: "Expected a string or a whole number" })
  .transform((given, context) => {
    const fault = typeof given === "number" ? numberFault(given) : undefined;
    if (fault) context.addIssue(fault);
    return String(given);
  })
  .describe("A person, by any of their identifiers. A whole number stands for its digits.");
