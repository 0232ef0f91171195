import { z } from "zod";
import { lineageOf } from "../../../store/reads/lineage.ts";
import { defineOperation } from "../definition/operation.ts";
import { bareReference, looseReference, pageLimit, store } from "../schemas/common.ts";

const relatives = z.object({
  count: z.int(),
  items: z.array(bareReference.extend({ direct: z.boolean() })).describe("Nearest first, and at most `limit`"),
});

export const lineage = defineOperation({
  summary: "Lists the revisions that one was made from, and those made from it",
  method: "POST",
  path: "/stores/{store}/artifacts/lineage",
  access: ["read"],
  input: z.strictObject({ store, reference: looseReference, limit: pageLimit }),
  output: z.object({ sources: relatives, derived: relatives }),
  handler: (ctx, _caller, { store, reference, limit }) => lineageOf(ctx, store, reference, limit),
});
