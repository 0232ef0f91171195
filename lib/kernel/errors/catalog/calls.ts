import type { ErrorEntries } from "./entry.ts";

export const CALL_ERRORS = {
  bad_response: {
    categories: ["failed"],
    cause: "The answer did not come from Forgetgate, or the console could not learn how to sign in.",
    remedy: "Check the URL, and any proxy or gateway on the way.",
  },
  body_too_large: {
    categories: ["invalid"],
    cause: "A call carries more than 4 MiB of JSON. The status is 413.",
    remedy: "Send it in parts, and large payloads as streams.",
  },
  client_closed: {
    categories: ["failed"],
    cause: "A client was used after `close`.",
    remedy: "Call `connect` again.",
  },
  download_failed: {
    categories: ["failed"],
    cause: "The storage service refused a link to a payload.",
    remedy: "Try again. The message gives the status that it answered.",
  },
  download_interrupted: {
    categories: ["failed"],
    cause: "A download broke off.",
    remedy: "Discard what arrived, and download it again.",
  },
  expected_store_purpose_generation: {
    categories: ["invalid"],
    cause: "The gate function got an event other than `{store, purpose, generation?}`.",
    remedy: "Send those fields and no others.",
  },
  iam_needs_url: {
    categories: ["invalid"],
    cause: "`connect` was given `iam` and the path of a data folder.",
    remedy: "Give the URL of a deployment, or leave out `iam`.",
  },
  idempotency_key_in_use: {
    categories: ["conflict"],
    cause: "The first call with this idempotency key is still running.",
    remedy: "Repeat the call soon, with the same key.",
  },
  idempotency_key_reused: {
    categories: ["conflict"],
    cause: "The idempotency key was already used with other input.",
    remedy: "Use a new key for each distinct call.",
  },
  insecure_url: {
    categories: ["invalid"],
    cause: "The URL of a deployment or a destination uses plain HTTP, and is not on loopback.",
    remedy: "Use `https://`.",
  },
  internal: {
    categories: ["failed"],
    cause: "Something failed that has no code of its own.",
    remedy: "Try again, and look at the server's log if it lasts.",
  },
  invalid_idempotency_key: {
    categories: ["invalid"],
    cause: "The idempotency key is not 1 to 255 visible ASCII characters.",
    remedy: "Use such a key, for example a UUID.",
  },
  invalid_input: {
    categories: ["invalid"],
    cause: "A field is missing, unknown or of the wrong type, or the fields do not go together.",
    remedy: "Correct what the message names.",
  },
  invalid_json: {
    categories: ["invalid"],
    cause: "A body or a file is not JSON in UTF-8, or is not the object that was expected.",
    remedy: "Correct it. The message says what could not be parsed.",
  },
  invalid_url: {
    categories: ["invalid"],
    cause:
      "The URL of a deployment or a destination is malformed, has another scheme than HTTP or HTTPS, or is too long. Or `forgetgate/client` was given a folder.",
    remedy: "Give a whole URL that starts with `https://`. To open a folder, import `connect` from `forgetgate`.",
  },
  limit: {
    categories: ["invalid"],
    cause: "A size or a count is above one of the store's limits, or above a fixed one.",
    remedy: "Send less, or raise the store's limit if the message names one.",
  },
  operation_unknown: {
    categories: ["failed"],
    cause: "The client called an operation that the server does not have.",
    remedy: "Use the same version of Forgetgate on both sides.",
  },
  region_missing: {
    categories: ["invalid"],
    cause: "A call is to be signed for IAM, and the URL does not show its region.",
    remedy: "Set `AWS_REGION`.",
  },
  route_unknown: {
    categories: ["not-found"],
    cause: "No operation has this method and path.",
    remedy: "Look it up in `/openapi.json`.",
  },
  stream_not_signable: {
    categories: ["invalid"],
    cause: "A call with a streamed body cannot be signed for IAM.",
    remedy: "On AWS, send large payloads by link, as `save` does.",
  },
  target_missing: {
    categories: ["invalid"],
    cause: "`connect` was given an empty target.",
    remedy: "Give a URL or the path of a data folder.",
  },
  timed_out: {
    categories: ["failed"],
    cause: "The server or the storage service was silent for longer than the client's `timeout`.",
    remedy: "Check the server, or raise `timeout`. A write may have taken effect, so look before you repeat it.",
  },
  two_credentials: {
    categories: ["invalid"],
    cause: "`connect` was given both `token` and `iam`.",
    remedy: "Give one of them.",
  },
  unreachable: {
    categories: ["failed"],
    cause: "No answer came from the server or the storage service.",
    remedy: "Check the URL and the network. A write may have taken effect, so look before you repeat it.",
  },
  upload_failed: {
    categories: ["failed"],
    cause: "The storage service refused an upload to a link.",
    remedy: "Try again. The message gives the status that it answered.",
  },
} satisfies ErrorEntries;
