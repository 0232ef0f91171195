import { stepHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { preview } from "../lib/forget/steps/steps.ts";

export const handler = stepHandler({ preview });
