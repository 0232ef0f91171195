import type { ErrorEntries } from "./entry.ts";

export const ACCESS_ERRORS = {
  credentials_missing: {
    categories: ["unauthenticated"],
    cause: "The client could not sign the call, usually because it found no AWS credentials.",
    remedy: "Set up credentials as for the AWS CLI. The message gives the SDK's reason.",
  },
  gateway_denied: {
    categories: ["forbidden"],
    cause: "Something in front of Forgetgate, normally API Gateway, answered 403.",
    remedy: "Check the URL and the caller's IAM policy.",
  },
  host_not_allowed: {
    categories: ["forbidden"],
    cause: "A local server was called under another name than its loopback address.",
    remedy: "Call it as `127.0.0.1` or `localhost`.",
  },
  iam_unavailable: {
    categories: ["failed"],
    cause: "The caller's grants could not be read from IAM, and no recent reading is at hand.",
    remedy: "Try again soon. If it lasts, check that the API function may read IAM.",
  },
  not_folder_owner: {
    categories: ["forbidden"],
    cause: "A caller that holds a token asked for another token.",
    remedy: "Run `forgetgate token` on the data folder itself.",
  },
  not_granted: {
    categories: ["forbidden"],
    cause:
      "The gateway let an IAM caller through, but no grant gives it the role. A wildcard in a policy is not a grant.",
    remedy: "Grant the role to that identity through the construct.",
  },
  not_requester: {
    categories: ["forbidden"],
    cause: "You tried to cancel someone else's request, or to list what someone else's import took in.",
    remedy: "Ask the requester. An approver can also cancel it.",
  },
  path_not_canonical: {
    categories: ["forbidden"],
    cause: "A path under `/iam` holds a percent escape or a dot segment.",
    remedy: "Send the path without them.",
  },
  qualified_invocation: {
    categories: ["forbidden"],
    cause: "A Lambda function was invoked by a version or an alias.",
    remedy: "Invoke it by its unqualified name or ARN.",
  },
  rate_limited: {
    categories: ["conflict"],
    cause: "One address made more than 30 public calls in a minute. The status is 429.",
    remedy: "Wait a minute.",
  },
  role_missing: {
    categories: ["forbidden"],
    cause: "The caller lacks the role that the call needs in this store.",
    remedy: "Get the role that the message names. `/v1/whoami` shows the roles that you have.",
  },
  second_person: {
    categories: ["forbidden"],
    cause: "The approver is, or may be, the one who made the request.",
    remedy: "Have someone else approve it.",
  },
  signature_missing: {
    categories: ["unauthenticated"],
    cause: "A route under `/iam` was called without a SigV4 signature.",
    remedy: "Sign the call, or use a token with the routes under `/v1`.",
  },
  token_expired: {
    categories: ["unauthenticated"],
    cause: "The token has expired.",
    remedy: "Sign in again, or get a new token.",
  },
  token_invalid: {
    categories: ["unauthenticated"],
    cause:
      "The token is malformed, or is not an access token for this deployment, or the deployment takes IAM credentials only.",
    remedy: "Use an access token from this deployment's issuer, or use IAM.",
  },
  token_keys_unavailable: {
    categories: ["failed"],
    cause: "The keys that verify tokens could not be read.",
    remedy: "Try again. If it lasts, check that the token issuer can be reached.",
  },
  token_missing: {
    categories: ["unauthenticated"],
    cause: "The call has no bearer token.",
    remedy: "Send the header `Authorization: Bearer TOKEN`.",
  },
} satisfies ErrorEntries;
