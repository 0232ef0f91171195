import { stepHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { authorize } from "../lib/forget/steps/steps.ts";

export const handler = stepHandler({ authorize });
