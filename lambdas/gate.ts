import { z } from "zod";
import { lambdaHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { invalid } from "../lib/kernel/errors/errors.ts";
import { type Admission, admit, PURPOSES } from "../lib/storage/journal/gate.ts";

// Strict, because a misspelt `generation` would otherwise be admitted without its check.
const question = z.strictObject({ store: z.string(), purpose: z.enum(PURPOSES), generation: z.number().optional() });

export const handler = lambdaHandler("gate", (ctx) => async (event): Promise<Admission> => {
  const { data } = question.safeParse(event);
  if (!data) throw invalid("expected_store_purpose_generation", "The gate takes {store, purpose, generation?}.");
  return admit(ctx, data);
});
