import { z } from "zod";
import { reference, time } from "./common.ts";

export const listedRevision = reference.extend({
  size: z.int(),
  savedAt: time.describe("By the clock of whoever saved it, which need not agree with the order of an id's revisions"),
  lost: z.literal(true).optional().describe("Its bytes are lost, so it cannot be read"),
  superseded: z.literal(true).optional().describe("A later revision replaced it and was forgotten. It is not current."),
});
