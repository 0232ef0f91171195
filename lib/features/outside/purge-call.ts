import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { useAgent } from "request-filtering-agent";
import { z } from "zod";
import { gather } from "../../kernel/common/gather.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { assertReachable } from "./destination-url.ts";
import type { PurgeEvent } from "./purge-event.ts";
import { signCall } from "./sign-call.ts";

const TIMEOUT_MILLISECONDS = 10_000;
const PAUSES_MILLISECONDS = [200, 1000];

/** The failures that are not retried at once: they would only recur, or take too long. */
const LASTING = /^(timeout|private_address|insecure_url|http_3..|http_4(?!08|29)..)$/;

/** An answer's body is read only for its count. */
const MAX_ANSWER_BYTES = 4096;

const reported = z.object({ count: z.int().min(0) });

export interface Answer {
  /** A code that is safe to store. Absent if the call was taken. */
  readonly failure?: string | undefined;
  /** What the destination says that it removed. */
  readonly count?: number | undefined;
}

/** Any 2xx answer acknowledges, whatever its body. */
async function answerIn(response: IncomingMessage): Promise<Answer> {
  const { statusCode = 0, headers } = response;
  if (statusCode < 200 || statusCode >= 300) return { failure: `http_${statusCode}` };
  if (!headers["content-type"]?.startsWith("application/json")) return {};
  return gather(response, MAX_ANSWER_BYTES)
    .then((body) => reported.parse(JSON.parse(String(body))))
    .catch(() => ({}));
}

export interface Endpoint {
  readonly url: URL;
  readonly secret: string;
}

/**
 * Posts one call. The agent checks the address that the socket really uses, and Node
 * follows no redirect, so neither DNS nor the receiver can steer the call to a private address.
 */
function post(ctx: Context, url: URL, headers: Record<string, string>, body: string): Promise<Answer> {
  const agent = useAgent(url.href, {
    allowPrivateIPAddress: true,
    filter(_address, { range }) {
      assertReachable(range, url.protocol, ctx.allowsLoopbackDestinations);
      return true;
    },
  });
  const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
  const request = url.protocol === "https:" ? httpsRequest : httpRequest;
  return new Promise((resolve) => {
    request(url, { method: "POST", headers, agent, signal }, (response) =>
      resolve(answerIn(response).finally(() => response.destroy())),
    )
      .on("error", ({ code = "unreachable" }: NodeJS.ErrnoException) =>
        resolve({ failure: signal.aborted ? "timeout" : code }),
      )
      .on("close", () => resolve({ failure: "no_answer" }))
      .end(body);
  });
}

/** Sends one page. */
export async function callDestination(ctx: Context, { url, secret }: Endpoint, event: PurgeEvent): Promise<Answer> {
  for (let attempt = 0; ; attempt++) {
    const { body, headers } = signCall(event, secret, ctx.clock.now());
    const answer = await post(ctx, url, { "content-type": "application/json", ...headers }, body);
    const { failure } = answer;
    const pause = PAUSES_MILLISECONDS[attempt];
    if (failure === undefined || pause === undefined || LASTING.test(failure)) return answer;
    await ctx.clock.sleep(pause);
  }
}
