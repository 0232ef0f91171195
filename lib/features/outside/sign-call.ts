import { Webhook } from "standardwebhooks";
import { sha256 } from "../../kernel/common/digest.ts";
import type { PurgeEvent, SIGNED_HEADERS } from "./purge-event.ts";

/** JSON leaves these two as they are, and SQS refuses them. */
const NONCHARACTERS = /[\ufffe\uffff]/g;

export interface SignedCall {
  readonly body: string;
  readonly headers: Readonly<Record<(typeof SIGNED_HEADERS)[number], string>>;
}

/** According to Standard Webhooks. The id depends on the body alone, so a repeat has the same. */
export function signCall(event: PurgeEvent, secret: string, now: number): SignedCall {
  const body = JSON.stringify(event).replace(NONCHARACTERS, (each) => `\\u${each.charCodeAt(0).toString(16)}`);
  const id = `purge_${sha256(body).slice(0, 32)}`;
  return {
    body,
    headers: {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now / 1000)),
      "webhook-signature": new Webhook(secret).sign(id, new Date(now), body),
    },
  };
}
