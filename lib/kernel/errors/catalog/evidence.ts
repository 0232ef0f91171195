import type { ErrorEntries } from "./entry.ts";

export const EVIDENCE_ERRORS = {
  already_finished: {
    categories: ["conflict"],
    cause: "The document has an outcome, so its trail takes no more events.",
    remedy: "Create a new document.",
  },
  already_signed: {
    categories: ["conflict"],
    cause: "This signer has already signed the document.",
    remedy: "Nothing: the first signature stands.",
  },
  body_mismatch: {
    categories: ["conflict"],
    cause: "The `bodyHash` of an event is not the hash of the document's text.",
    remedy: "Show the signer the document's own text, and send the hash of that.",
  },
  image_too_large: {
    categories: ["invalid"],
    cause: "An image has too many bytes or pixels.",
    remedy: "Scale it down.",
  },
  invalid_event: {
    categories: ["invalid"],
    cause: "A signature lacks its signer or method, another event has a method, or a refusal to sign lacks its signer.",
    remedy: "Give the fields that this kind of event takes.",
  },
  invalid_image: {
    categories: ["invalid"],
    cause: "An image is neither a PNG nor a JPEG, or is damaged.",
    remedy: "Send a whole PNG or JPEG.",
  },
  invalid_reason: {
    categories: ["invalid"],
    cause: "The reason for a redaction is not a known one.",
    remedy: "Use one that the message lists.",
  },
  link_expired: {
    categories: ["refused"],
    cause: "A signer's link has expired.",
    remedy: "Ask the sender for a new link.",
  },
  link_invalid: {
    categories: ["refused"],
    cause: "A signer's link was changed, cut short, or not made here.",
    remedy: "Use the whole link, or ask the sender for a new one.",
  },
  redacted: {
    categories: ["refused"],
    cause: "The record's personal part was removed, so it cannot be given out or added to.",
    remedy: "It cannot come back. The evidence stays, and can still be verified.",
  },
  unavailable: {
    categories: ["failed"],
    cause: "A document could not be verified just now, because its store could not be read.",
    remedy: "Try again later. The server logs the cause as `verification_failed`.",
  },
  unfinished: {
    categories: ["conflict"],
    cause: "The document can still be signed, and the call needs a finished one.",
    remedy: "Record its outcome first: completed, declined, expired or void.",
  },
  unknown_document: {
    categories: ["not-found"],
    cause: "The store has no such document.",
    remedy: "Check the id and the store.",
  },
  unknown_message: {
    categories: ["not-found"],
    cause: "The store has no such message.",
    remedy: "Check the id and the store.",
  },
  unknown_signer: {
    categories: ["invalid"],
    cause: "The document has no such signer.",
    remedy: "Use an id from the document's `signers`.",
  },
  unsigned: {
    categories: ["conflict"],
    cause: "A document cannot be completed while a signer has not signed.",
    remedy: "Record the missing signature, or another outcome.",
  },
} satisfies ErrorEntries;
