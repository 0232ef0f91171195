import { z } from "zod";
import { MAX_NAME_LENGTH } from "../../kernel/access/claimed-name.ts";
import { PRINCIPAL } from "./vocabulary.ts";

export const principal = z.string().regex(PRINCIPAL, "Expected a whole principal id: p- and 24 hex digits");

export const staffName = z
  .string()
  .trim()
  .min(1)
  .max(MAX_NAME_LENGTH)
  .regex(/^\P{Cc}*$/u, "A name is one line, with no control characters");

export const staffEntry = z.object({
  principal: z.string(),
  name: z.string().optional(),
  source: z.enum(["token", "owner"]).optional().describe("Where the name came from"),
  erased: z.boolean().describe("A name was erased, so no sign-in records one again"),
});
