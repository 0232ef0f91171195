import { z } from "zod";
import * as rebuilding from "../../../features/rebuilding/rebuildable.ts";
import { rebuildable } from "../../../features/rebuilding/schemas.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { inRequestPath, requestIdOf } from "./request-access.ts";

export const listRebuildable = defineOperation({
  summary: "Lists the artifacts that a Forget removed and that also had inputs which survive, with those inputs",
  method: "GET",
  path: "/stores/{store}/requests/{request}/rebuildable",
  access: ["read"],
  input: z.object({
    ...inRequestPath,
    after: z.coerce.number<number>().int().min(0).optional(),
    limit: z.coerce.number<number>().int().min(1).max(MAX_BATCH).optional(),
  }),
  output: z.object({
    items: z.array(rebuildable),
    next: z.int().optional().describe("A page can be empty and still have a next"),
  }),
  handler: (ctx, _caller, input) => rebuilding.listRebuildable(ctx, requestIdOf(input), input),
});
