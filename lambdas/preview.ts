import { stepHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { planSearch, preview, searchRange } from "../lib/forget/steps/steps.ts";

export const handler = stepHandler({ preview, planSearch, searchRange });
