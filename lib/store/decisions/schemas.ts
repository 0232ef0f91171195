import { z } from "zod";
import { digest } from "../../kernel/common/schemas.ts";
import { decided } from "../../kernel/graft/schemas.ts";
import { looseReference, reference } from "../access/schemas.ts";

export const selection = z.object({ id: digest, roots: z.array(reference), artifacts: z.array(reference) });

export const acceptInput = z.object({
  ...decided,
  roots: z.array(looseReference).optional().describe("Give these, or the id of an existing `selection`"),
  selection: digest.optional(),
  expected: digest.nullable().describe("The stream's head, or null for a new stream"),
  purpose: z.string(),
});

export const withdrawInput = z.object({ ...decided, expected: digest });

export const recallInput = z.object({
  stream: z.string(),
  purpose: z.string(),
  eligible: z.boolean().describe("The caller's own ruling that this use is allowed. Anything but `true` refuses."),
});

export const streamQuery = z.object({
  prefix: z.string().optional(),
  after: z.string().optional().describe("The `next` of the page before"),
  limit: z.int().optional(),
});
