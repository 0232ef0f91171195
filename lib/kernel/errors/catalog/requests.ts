import type { ErrorEntries } from "./entry.ts";

export const REQUEST_ERRORS = {
  cancelled: {
    categories: ["failed"],
    cause: "An import or a restore was interrupted or cancelled before it took effect.",
    remedy: "Run it again.",
  },
  contended: {
    categories: ["failed"],
    cause: "A request's attempts kept being overtaken by other writes or requests.",
    remedy: "An approved Forget is tried again by the schedule. Start any other request again if it has failed.",
  },
  effect_changed: {
    categories: ["conflict"],
    cause: "What the request would remove, or what is held of it, has changed since it was shown.",
    remedy: "Fetch the request again, look at its preview, and approve the new `effect`.",
  },
  effect_missing: {
    categories: ["invalid"],
    cause: "An approval does not name the effect that was shown.",
    remedy: "Pass the request with its preview, or the `effect` from `explain`.",
  },
  held: {
    categories: ["conflict"],
    cause:
      "A request waits, because a legal hold or a document that can still be signed keeps part of what it reaches.",
    remedy: "Release the hold or finish the document. The request then goes on by itself.",
  },
  hold_released: {
    categories: ["conflict"],
    cause: "A call was repeated with its idempotency key, and the hold that it placed has been released since.",
    remedy: "Use a new key to place a new hold.",
  },
  illegal_status: {
    categories: ["failed"],
    cause: "A request was to move to a status that cannot follow its present one. The change was not made.",
    remedy: "This is a fault in Forgetgate. Report it with the message.",
  },
  invalid_keys: {
    categories: ["invalid"],
    cause: "The file of public keys is not JSON.",
    remedy: "Write it again with `forgetgate receipt keys --out FILE`.",
  },
  invalid_roots: {
    categories: ["invalid"],
    cause: "A prefix is empty, or a range of save times has no bounds or does not start before it ends.",
    remedy: "Give the prefix some text. Give the range a start, an end, or a start before its end.",
  },
  invalid_search: {
    categories: ["invalid"],
    cause: "A search has no term, a text with nothing visible in it, or terms of more than 1 MiB in all.",
    remedy: "Give it a text or a person, or split it.",
  },
  no_receipt: {
    categories: ["not-found"],
    cause: "The request has no receipt yet, or none for that pass.",
    remedy: "See how it stands with `forgetgate request ID`.",
  },
  not_verified: {
    categories: ["invalid"],
    cause: "A receipt or an exported journal fails its signature or its hash chain, or is incomplete.",
    remedy: "Check that the keys are this installation's. If they are, do not trust the file.",
  },
  search_mismatch: {
    categories: ["conflict"],
    cause: "A Forget cites a search that did not look for all the people whom it names.",
    remedy: "Search for the same identifiers that the Forget names.",
  },
  stalled: {
    categories: ["failed"],
    cause: "A request stopped, and its state cannot be written. Nothing is lost.",
    remedy: "Check the disk's space and permissions. The next command, or a running server, goes on with it.",
  },
  too_late: {
    categories: ["conflict"],
    cause: "The request has passed its point of no return, so it cannot be cancelled.",
    remedy: "Let it finish.",
  },
  unknown_hit: {
    categories: ["not-found"],
    cause: "A key is not among the hits of the search.",
    remedy: "Take the key from the list of its hits.",
  },
  unknown_hold: {
    categories: ["not-found"],
    cause: "The store has no such hold in force.",
    remedy: "List the holds to find its id.",
  },
  unknown_id: {
    categories: ["not-found"],
    cause: "The store has no such id to hold.",
    remedy: "Check the id.",
  },
  unknown_request: {
    categories: ["not-found"],
    cause: "The store has no such request, or the text is not a request's id.",
    remedy: "List the store's requests to find its id.",
  },
  unknown_root: {
    categories: ["not-found"],
    cause: "A Forget names an id, a prefix, a stream or a revision that the store does not know.",
    remedy: "Correct the root, or leave it out.",
  },
  unknown_step: {
    categories: ["invalid"],
    cause: "A workflow function was asked for a step that it does not run.",
    remedy: "Start requests through the API, and deploy the state machine and its functions together.",
  },
  wrong_kind: {
    categories: ["conflict"],
    cause: "The call does not apply to this kind of request, such as a receipt for an access request.",
    remedy: "Check the request's id and its `kind`.",
  },
  wrong_status: {
    categories: ["conflict"],
    cause: "The request's status does not allow the call, often because someone else acted first.",
    remedy: "See how it stands with `forgetgate request ID`.",
  },
} satisfies ErrorEntries;
