import { z } from "zod";
import { reference } from "../../store/access/schemas.ts";

export const rebuildable = z.object({
  key: z.string().describe("Of the removed artifact, as reads gave it and as purge calls name it"),
  inputs: z.array(reference).describe("Those of its direct dependencies that can still be read, in their order"),
});
