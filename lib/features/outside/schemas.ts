import { z } from "zod";
import { digest, generation, store, time } from "../../kernel/common/schemas.ts";
import { COPY_KINDS } from "./copies.ts";
import { DESTINATION_KINDS } from "./destinations.ts";
import { KEYS_PER_PAGE, PURGE_FORMAT, PURGE_TYPE } from "./purge-event.ts";

export const mark = z.string().max(100).describe("Opaque. It changes with every Forget, erasure and deletion pass.");

export const outsideCopy = z.object({
  id: z.string(),
  kind: z.enum(COPY_KINDS),
  generation: generation.describe("It may hold whatever was forgotten after this generation"),
  mark: mark.optional().describe("Of a copy that its taker recorded. Keep it with the copy, for the restore job."),
  by: z.string().describe("An opaque principal, or `signer:` and the id of a signer who used their link"),
  at: time,
  digest: digest.optional().describe("Lets the holder of a file tell which copy it is"),
  document: z.string().optional().describe("The signed document of which it is the PDF, or a signer's certificate"),
  destination: z.string().optional().describe("The name of the destination that holds it"),
  request: z.string().optional().describe("The request that left it to be erased by hand"),
  destroyed: z
    .object({ by: z.string(), at: time })
    .optional()
    .describe("Someone's statement that it is gone. Forgetgate cannot check it."),
});

export const destinationName = z.object({ name: z.string(), kind: z.enum(DESTINATION_KINDS) });

export const outstandingCopies = z.object({
  count: z.int(),
  listed: z.array(outsideCopy).describe("The latest of them"),
});

export const outside = z.object({
  destinations: z.array(destinationName),
  copies: outstandingCopies.describe("Not marked destroyed"),
});

const destinationOptions = z.object({
  queue: z
    .string()
    .max(200)
    .optional()
    .describe("The name that the construct gave a queue. It makes the destination deferred."),
  deferred: z.boolean().optional().describe("Its answer only takes a call. It acknowledges later, through the API."),
  identifiers: z.boolean().optional().describe("Its calls name people by the identifiers that the erasure gave, too"),
});

export const destinationInput = destinationOptions.extend({
  name: z.string(),
  url: z.string().optional().describe("With neither this nor `queue`, the destination is manual"),
});

export const destination = destinationName.extend({
  ...destinationOptions.shape,
  generation: generation.describe("The store's when it was added. It is told of every later Forget."),
  by: z.string(),
  at: time,
});

export const destinationStatus = destination.extend({
  origin: z.string().optional().describe("The URL's path and query may hold a secret, so they are never shown"),
  acknowledged: generation.optional().describe("It has acknowledged every Forget up to this generation"),
  hasAcknowledged: z.boolean().optional().describe("False until it has acknowledged a call"),
  lastReport: z
    .object({ at: time, count: z.int().optional().describe("How much it says that it removed") })
    .optional()
    .describe("Of the last removal that it acknowledged, unless that erased nobody and it gave no count"),
  isBehind: z.boolean().optional().describe("There are removals whose calls it has not taken yet"),
  waiting: z
    .object({ count: z.int(), requests: z.array(z.string()).describe("The oldest 20") })
    .optional()
    .describe("The requests that cannot complete until it acknowledges"),
  isAwaited: z.boolean().optional().describe("It has taken calls that it has not acknowledged yet"),
  failure: z.object({ code: z.string(), at: time }).optional(),
});

export const purge = z.object({
  format: z.literal(PURGE_FORMAT),
  store,
  generation: generation.describe("The generation that the Forget began, or that a deletion pass kept"),
  at: time.describe("When the removal took effect. An account that was opened later is not the one to erase."),
  mark: mark.describe("The mark that is reached once all of these pages are carried out"),
  page: z.int().min(1).describe("From 1"),
  pages: z.int().min(1),
  keys: z
    .array(z.string())
    .max(KEYS_PER_PAGE)
    .describe("Drop whatever is filed under these. Some may be unknown to the receiver."),
  people: z
    .array(
      z.object({
        handles: z.array(z.string()).describe("Of all their identifiers, as `handleOf` gives them"),
        identifiers: z
          .array(z.string())
          .optional()
          .describe("As the erasure gave them, for a destination that asks. Empty if they are no longer known."),
      }),
    )
    .describe("Erase all that is about these, whether or not the store held them"),
  replay: z.string().optional().describe("The request that sends the call again"),
  ticket: z.string().optional().describe("For a deferred destination, which acknowledges the call with it"),
});

export const purgeEvent = z.object({
  type: z.literal(PURGE_TYPE),
  timestamp: z.iso.datetime().describe("When the removal took effect"),
  data: purge,
});
