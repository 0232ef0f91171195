import { z } from "zod";
import { COPY_KINDS } from "../../../features/outside/copies.ts";
import { DESTINATION_KINDS } from "../../../features/outside/destinations.ts";
import { digest, generation, time } from "../../../kernel/common/schemas.ts";

export const outsideCopy = z.object({
  id: z.string(),
  kind: z.enum(COPY_KINDS),
  generation: generation.describe("It may hold whatever was forgotten after this generation"),
  by: z.string(),
  at: time,
  digest: digest.optional(),
  destination: z.string().optional(),
  request: z.string().optional(),
  destroyed: z.object({ by: z.string(), at: time }).optional(),
});

export const destinationName = z.object({ name: z.string(), kind: z.enum(DESTINATION_KINDS) });

export const outside = z.object({
  destinations: z.array(destinationName),
  copies: z.object({ count: z.int(), listed: z.array(outsideCopy) }).describe("Not marked destroyed"),
});
