import { stepHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { switchImage } from "../lib/forget/steps/steps.ts";

export const handler = stepHandler({ switchImage });
