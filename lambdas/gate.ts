import { lambdaHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { answerAtGate } from "../lib/app/gate-function.ts";

export const handler = lambdaHandler("gate", (ctx) => (event) => answerAtGate(ctx, event));
