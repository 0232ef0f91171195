import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { useAgent } from "request-filtering-agent";
import { Webhook } from "standardwebhooks";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { assertReachable } from "./destination-url.ts";
import type { PurgeEvent } from "./purge-event.ts";

const TIMEOUT_MILLISECONDS = 10_000;
const PAUSES_MILLISECONDS = [200, 1000];

/** The failures that are not retried at once: they would only recur, or take too long. */
const LASTING = /^(timeout|private_address|insecure_url|http_3..|http_4(?!08|29)..)$/;

export interface Endpoint {
  readonly url: URL;
  readonly secret: string;
}

/**
 * Posts one call, and gives a code if it fails. The agent checks the address that the socket really uses, and Node
 * follows no redirect, so neither DNS nor the receiver can steer the call to a private address.
 */
function post(ctx: Context, url: URL, headers: Record<string, string>, body: string): Promise<string | undefined> {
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
    request(url, { method: "POST", headers, agent, signal }, (response) => {
      const { statusCode = 0 } = response;
      resolve(statusCode >= 200 && statusCode < 300 ? undefined : `http_${statusCode}`);
      response.destroy();
    })
      .on("error", ({ code = "unreachable" }: NodeJS.ErrnoException) => resolve(signal.aborted ? "timeout" : code))
      .on("close", () => resolve("no_answer"))
      .end(body);
  });
}

/** Sends one page. Gives nothing if it was acknowledged, and otherwise a code that is safe to store. */
export async function callDestination(
  ctx: Context,
  { url, secret }: Endpoint,
  event: PurgeEvent,
): Promise<string | undefined> {
  const body = JSON.stringify(event);
  const id = `purge_${sha256(body).slice(0, 32)}`;
  for (let attempt = 0; ; attempt++) {
    const now = ctx.clock.now();
    const headers = {
      "content-type": "application/json",
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now / 1000)),
      "webhook-signature": new Webhook(secret).sign(id, new Date(now), body),
    };
    const failure = await post(ctx, url, headers, body);
    const pause = PAUSES_MILLISECONDS[attempt];
    if (failure === undefined || pause === undefined || LASTING.test(failure)) return failure;
    await ctx.clock.sleep(pause);
  }
}
