import { type ForgetgateError, invalid } from "../../../kernel/errors/errors.ts";

/** Lambda takes and returns 6 MB, and escaping a JSON body into its event makes it longer. */
export const MAX_BODY_BYTES = 4 * 2 ** 20;

/** Payload bytes in one JSON body, before base64. */
export const MAX_PAYLOADS_BYTES = 2 * 2 ** 20;

/** A larger payload moves as a stream or by link. */
export const MAX_INLINE_BYTES = 2 ** 20;

/** Items in one bulk call or one page. The client splits longer lists. */
export const MAX_BATCH = 1000;

/** Digests in one call that screens an import. */
export const MAX_SCREENED = 20_000;

/** Items in each list of what an import or a restore did, unless the caller asks for more. */
export const DEFAULT_LISTED = 1000;

/** Requests in one bulk approval, rejection or cancellation. */
export const MAX_DECISIONS = 250;

/** Requests in one review with cautions. Each takes a plan, and the call must end within the gateway's limit. */
export const MAX_CAUTIONED = 10;

export function bodyTooLarge(): ForgetgateError {
  return invalid("body_too_large", `One call can carry at most ${MAX_BODY_BYTES} bytes of JSON. Send it in parts.`);
}
