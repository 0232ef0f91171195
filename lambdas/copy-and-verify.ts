import { stepHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { begin, copyRange, recover, seal } from "../lib/forget/steps/steps.ts";

export const handler = stepHandler({ begin, copyRange, recover, seal });
