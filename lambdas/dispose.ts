import { stepHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { dispose } from "../lib/forget/steps/steps.ts";

export const handler = stepHandler({ dispose });
