import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Destination, secretOf, urlOf } from "./destinations.ts";
import type { Answer } from "./purge-call.ts";
import type { PurgeEvent } from "./purge-event.ts";

/** Sends one page to a destination. */
export type Channel = (event: PurgeEvent) => Promise<Answer>;

export function assertQueueGranted({ queues }: Context, store: string, queue: string): void {
  if (!queues) {
    throw invalid("queue_not_granted", "Only a deployment on AWS can send to a queue.", {
      next: "In local mode, give a URL on loopback, and make the destination deferred.",
    });
  }
  const names = queues.namesFor(store);
  if (names.includes(queue)) return;
  const choice = names.length > 0 ? `It may send to: ${names.join(", ")}.` : "It may send to none.";
  throw invalid("queue_not_granted", `Store ${store} has been given no queue of that name. ${choice}`, {
    next: "Call addQueue on the construct and deploy. Then give the name from that call, and not a URL or an ARN.",
  });
}

async function toQueue(ctx: Context, destination: Destination, queue: string): Promise<Channel | string> {
  const { store, name } = destination;
  const { queues, clock } = ctx;
  // A later deployment may have taken the queue away.
  if (!queues?.namesFor(store).includes(queue)) return "queue_not_granted";
  const [{ signCall }, secret] = await Promise.all([import("./sign-call.ts"), secretOf(ctx, destination)]);
  return async (event) => {
    const { body, headers } = signCall(event, secret, clock.now());
    // A queue that serves several destinations needs these to choose the secret.
    const attributes = { ...headers, "forgetgate-store": store, "forgetgate-destination": name };
    return { failure: await queues.send(queue, { body, attributes, group: `${store}/${name}` }) };
  };
}

async function toUrl(ctx: Context, destination: Destination): Promise<Channel | string> {
  const url = await urlOf(ctx, destination);
  if (!url) return "url_missing";
  const [{ callDestination }, secret] = await Promise.all([import("./purge-call.ts"), secretOf(ctx, destination)]);
  return (event) => callDestination(ctx, { url, secret }, event);
}

/** Gives the code of a failure instead, if the destination cannot be called at all. */
export function channelTo(ctx: Context, destination: Destination): Promise<Channel | string> {
  return destination.queue === undefined ? toUrl(ctx, destination) : toQueue(ctx, destination, destination.queue);
}
