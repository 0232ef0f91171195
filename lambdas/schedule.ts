import { lambdaHandler } from "../lib/adapters/aws/lambda-handler.ts";
import { tick } from "../lib/app/schedule.ts";

export const handler = lambdaHandler("schedule", (ctx) => async (): Promise<void> => {
  await tick(ctx);
});
