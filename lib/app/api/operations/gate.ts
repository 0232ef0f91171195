import pMap from "p-map";
import { z } from "zod";
import { admitCopyOutside } from "../../../features/restore-jobs/admit.ts";
import { admitQuestion } from "../../../features/restore-jobs/schemas.ts";
import { generation, store } from "../../../kernel/common/schemas.ts";
import * as gate from "../../../storage/journal/gate.ts";
import { admission, purpose } from "../../../storage/journal/schemas.ts";
import { looseReference } from "../../../store/access/schemas.ts";
import * as reads from "../../../store/reads/read.ts";
import { rebound } from "../../../store/reads/schemas.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";

const ASKERS = ["read", "write", "restore"] as const;

export const admit = defineOperation({
  summary:
    "Asks the gate whether a copy with some mark or generation may be used. A denial is an answer, not an error.",
  method: "POST",
  path: "/stores/{store}/admit",
  access: ASKERS,
  input: admitQuestion,
  output: admission,
  handler: (ctx, _caller, input) => admitCopyOutside(ctx, input),
});

export const admitMany = defineOperation({
  summary: "Asks the gate about several generations",
  method: "POST",
  path: "/stores/{store}/admit-many",
  access: ASKERS,
  input: z.strictObject({ store, purpose, generations: z.array(generation).max(MAX_BATCH) }),
  output: z.object({ admissions: z.array(admission) }),
  handler: async (ctx, _caller, { generations, ...asked }) => ({
    admissions: await pMap(generations, (generation) => gate.admit(ctx, { ...asked, generation }), { concurrency: 16 }),
  }),
});

export const rebind = defineOperation({
  summary: "Gives the current reference for each one that survived, and says which are forgotten",
  method: "POST",
  path: "/stores/{store}/rebind",
  access: ASKERS,
  input: z.strictObject({ store, references: z.array(looseReference).max(MAX_BATCH) }),
  output: z.object({
    results: z.array(rebound),
  }),
  handler: async (ctx, _caller, { store, references }) => ({ results: await reads.rebind(ctx, store, references) }),
});
