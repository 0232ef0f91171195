import { z } from "zod";

export const deleteTarget = z.object({
  ids: z.array(z.string()).readonly().optional().describe("Every revision of each"),
  prefix: z.string().optional().describe("Every id that starts with it"),
  cascade: z.boolean().optional().describe("Also deletes what derives from them. Without it, that refuses the call."),
});

export const deleteResult = z.object({
  deleted: z.int().describe("Revisions, those that derive from the items included"),
});
