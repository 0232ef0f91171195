import { randomUUID } from "node:crypto";
import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";

const { handler } = await import(pathToFileURL(workerData.file).href);
const arn = `arn:aws:lambda:us-east-1:123456789012:function:${workerData.name}`;

parentPort.on("message", async ({ event, qualifier, replyTo }) => {
  const invokedFunctionArn = qualifier ? `${arn}:${qualifier}` : arn;
  try {
    replyTo.postMessage({
      result: await handler(event, { awsRequestId: randomUUID(), functionName: workerData.name, invokedFunctionArn }),
    });
  } catch (error) {
    replyTo.postMessage({ error: { errorType: error.name, errorMessage: error.message, trace: [error.stack] } });
  }
});
