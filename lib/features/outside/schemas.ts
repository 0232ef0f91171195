import { z } from "zod";
import { digest, generation, store, time } from "../../kernel/common/schemas.ts";
import { COPY_KINDS } from "./copies.ts";
import { DESTINATION_KINDS } from "./destinations.ts";
import { KEYS_PER_PAGE, PURGE_FORMAT, PURGE_TYPE } from "./purge-event.ts";

export const outsideCopy = z.object({
  id: z.string(),
  kind: z.enum(COPY_KINDS),
  generation: generation.describe("It may hold whatever was forgotten after this generation"),
  by: z.string().describe("An opaque principal"),
  at: time,
  digest: digest.optional().describe("Lets the holder of a file tell which copy it is"),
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

export const destination = destinationName.extend({
  generation: generation.describe("The store's when it was added. It is told of every later Forget."),
  by: z.string(),
  at: time,
});

export const destinationStatus = destination.extend({
  origin: z.string().optional().describe("The URL's path and query may hold a secret, so they are never shown"),
  acknowledged: generation.optional().describe("It has acknowledged every Forget up to this generation"),
  failure: z.object({ code: z.string(), at: time }).optional(),
});

export const purge = z.object({
  format: z.literal(PURGE_FORMAT),
  store,
  generation: generation.describe("The generation that the Forget began, or that a deletion pass kept"),
  page: z.int().min(1).describe("From 1"),
  pages: z.int().min(1),
  keys: z
    .array(z.string())
    .max(KEYS_PER_PAGE)
    .describe("Drop whatever is filed under these. Some may be unknown to the receiver."),
});

export const purgeEvent = z.object({
  type: z.literal(PURGE_TYPE),
  timestamp: z.iso.datetime().describe("When the removal took effect"),
  data: purge,
});
