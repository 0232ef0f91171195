import type { ErrorEntries } from "./entry.ts";

export const OUTSIDE_ERRORS = {
  destination_exists: {
    categories: ["conflict", "invalid"],
    cause:
      "A destination of that name exists with the other kind, webhook or manual. In an export or a backup: the target folder is taken.",
    remedy: "Remove the destination first, or name a new folder.",
  },
  destination_unavailable: {
    categories: ["failed"],
    cause: "A request waits, because a destination has not acknowledged its purge call.",
    remedy: "Mend the receiver: the schedule calls it again. If it is gone for good, remove the destination.",
  },
  invalid_name: {
    categories: ["invalid"],
    cause: "A destination's name is not valid.",
    remedy: "Use a lowercase letter and up to 39 more lowercase letters, digits and hyphens.",
  },
  invalid_secret: {
    categories: ["invalid"],
    cause: "`purgeReceiver` was not given a whole secret.",
    remedy: "Pass the secret that `addDestination` gave, from `whsec_` on.",
  },
  private_address: {
    categories: ["invalid"],
    cause: "A destination's URL is, or resolves to, an address that is not public.",
    remedy: "Give it a public address, or register it as manual.",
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
