import type { ErrorEntries } from "./entry.ts";

export const OUTSIDE_ERRORS = {
  destination_exists: {
    categories: ["conflict", "invalid"],
    cause:
      "A destination of that name exists with another kind or other options. In an export or a backup: the target folder is taken.",
    remedy: "Remove the destination first, or name a new folder.",
  },
  destination_pending: {
    categories: ["failed"],
    cause:
      "A request waits, because a deferred destination has taken its purge calls and has not acknowledged them all.",
    remedy: "Have it call `acknowledgePurge`. If it has lost the calls, run `forgetgate destinations resend`.",
  },
  destination_unavailable: {
    categories: ["failed"],
    cause: "A request waits, because a destination has not acknowledged its purge call.",
    remedy: "Mend the receiver: the schedule calls it again. If it is gone for good, remove the destination.",
  },
  erased_since: {
    categories: ["refused"],
    cause: "Something or someone has been erased or deleted since the mark of a copy.",
    remedy: "Remove from the copy what `erasedAmong` or `purgesSince` gives, before anyone uses it.",
  },
  invalid_mark: {
    categories: ["invalid"],
    cause: "A mark has been changed, is of another store, or does not fit the rest of the call.",
    remedy: "Give the mark that `recordCopy` gave when the copy was taken.",
  },
  invalid_message: {
    categories: ["invalid"],
    cause: "A queue's message is not a purge call that was signed with this secret, or it is too old.",
    remedy: "Do not act on it. Check the secret, and that the message was received with all of its attributes.",
  },
  invalid_name: {
    categories: ["invalid"],
    cause: "A destination's name is not valid.",
    remedy: "Use a lowercase letter and up to 39 more lowercase letters, digits and hyphens.",
  },
  invalid_secret: {
    categories: ["invalid"],
    cause: "`purgeReceiver` or `verifyPurgeMessage` was not given a whole secret.",
    remedy: "Pass the secret that `addDestination` gave, from `whsec_` on.",
  },
  invalid_ticket: {
    categories: ["invalid"],
    cause: "An acknowledgement lacks the ticket of a purge call from this store.",
    remedy: "Give the call's `ticket` unchanged. Only the calls of a deferred destination have one.",
  },
  private_address: {
    categories: ["invalid"],
    cause: "A destination's URL is, or resolves to, an address that is not public.",
    remedy: "Give it a public address, or use a queue, or register it as manual.",
  },
  queue_not_granted: {
    categories: ["invalid"],
    cause:
      "The construct has not opened a queue of that name to the store, or this is local mode, which has no queues.",
    remedy: "Call `addQueue` on the construct, and deploy. In local mode, use a deferred destination on loopback.",
  },
  unknown_copy: {
    categories: ["not-found"],
    cause: "The store has no such outside copy.",
    remedy: "List the copies to find its id.",
  },
  unknown_destination: {
    categories: ["not-found"],
    cause: "The store has no destination of that name.",
    remedy: "List the destinations to find it.",
  },
} satisfies ErrorEntries;
