import { z } from "zod";
import { ERROR_CATEGORIES } from "../../../kernel/errors/catalog/entry.ts";

export const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string().describe("It may quote ids, so log the code"),
  category: z.enum(ERROR_CATEGORIES),
  code: z.string().describe("docs/errors.md gives the cause and remedy of each"),
  next: z.string().optional().describe("The command or call that gets you further"),
});
