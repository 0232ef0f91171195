import { z } from "zod";
import { outlook } from "../../../features/retention/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { defineOperation } from "../definition/operation.ts";

export const upcomingRetention = defineOperation({
  summary: "Says what is due, or falls due within some days, under the present settings. Changes nothing.",
  method: "GET",
  path: "/stores/{store}/retention/upcoming",
  access: ["admin", "audit"],
  input: z.object({ store, days: z.coerce.number<number>().int().min(0).max(3660).default(30) }),
  output: outlook,
  handler: async (ctx, _caller, { store, days }) =>
    (await import("../../../features/retention/upcoming.ts")).upcoming(ctx, store, days),
});
