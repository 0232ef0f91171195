import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as schemas from "./schemas.ts";

export const PURGE_TYPE = "forgetgate.purge";
export const PURGE_FORMAT = 1;

export const SIGNED_HEADERS = ["webhook-id", "webhook-timestamp", "webhook-signature"] as const;

/** About 35 kB of JSON. */
export const KEYS_PER_PAGE = 1000;

/** One page of what a Forget removed. It can arrive more than once. */
export type Purge = Inferred<typeof schemas.purge>;

/** The body of a purge call, in the shape that Standard Webhooks recommends. */
export type PurgeEvent = Inferred<typeof schemas.purgeEvent>;

/** Whether a verified body is understood. Acknowledging one that is not would put a false claim into a receipt. */
export function isPurgeEvent(body: unknown): body is PurgeEvent {
  const { type, data }: Partial<PurgeEvent> = Object(body);
  return type === PURGE_TYPE && data?.format === PURGE_FORMAT;
}
