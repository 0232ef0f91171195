/**
 * Whether a call may be sent again when nobody knows if it took effect. The OpenAPI document gives it as `x-retry`.
 * - `always`: it changes nothing, or a repeat changes nothing more.
 * - `with-key`: with the same idempotency key.
 * - `with-key-if-unanswered`: likewise, but not after Forgetgate answered with a failure, which frees the key.
 * - `never`: a repeat could act twice, undo a later change, or report wrongly.
 */
export type RetryRule = "always" | "with-key" | "with-key-if-unanswered" | "never";
