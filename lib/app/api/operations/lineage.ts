import { z } from "zod";
import { store } from "../../../kernel/common/schemas.ts";
import { looseReference } from "../../../store/access/schemas.ts";
import { lineageOf } from "../../../store/reads/lineage.ts";
import * as schemas from "../../../store/reads/schemas.ts";
import { defineOperation } from "../definition/operation.ts";
import { pageLimit } from "../schemas/common.ts";

export const lineage = defineOperation({
  summary: "Lists the revisions that one was made from, and those made from it",
  method: "POST",
  path: "/stores/{store}/artifacts/lineage",
  access: ["read"],
  input: z.strictObject({
    store,
    reference: looseReference,
    limit: pageLimit,
    offset: z.int().min(0).optional().describe("How many of the nearest to leave out of each list"),
  }),
  output: schemas.lineage,
  handler: (ctx, _caller, { store, reference, limit, offset }) => lineageOf(ctx, store, reference, limit, offset),
});
