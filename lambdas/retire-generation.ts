import { stepHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { retire } from "../lib/forget/steps/steps.ts";

export const handler = stepHandler({ retire });
