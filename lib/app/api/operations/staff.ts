import { z } from "zod";
import * as directory from "../../../features/staff/directory.ts";
import { principal, staffEntry, staffName } from "../../../features/staff/schemas.ts";
import { MAX_LOOKED_UP } from "../../../features/staff/vocabulary.ts";
import { defineOperation } from "../definition/operation.ts";

export const introduce = defineOperation({
  summary: "Records the name in the caller's token in the staff directory, unless a name of theirs was erased",
  method: "POST",
  path: "/staff/introduce",
  access: "signed-in",
  input: z.strictObject({
    idToken: z.string().max(65_536).optional().describe("The caller's own, for a provider that puts names only there"),
  }),
  output: staffEntry,
  handler: (ctx, caller, { idToken }) => directory.introduce(ctx, caller, idToken),
});

export const staffNames = defineOperation({
  summary: "Gives the names behind principal ids, of staff who share a store with the caller",
  method: "POST",
  path: "/staff/names",
  access: "signed-in",
  input: z.strictObject({ principals: z.array(z.string().max(256)).max(MAX_LOOKED_UP) }),
  output: z.object({ names: z.record(z.string(), z.string()).describe("By principal id") }),
  handler: async (ctx, caller, { principals }) => ({ names: await directory.namesOf(ctx, caller, principals) }),
});

export const listStaff = defineOperation({
  summary: "Lists the staff directory",
  method: "GET",
  path: "/staff",
  access: ["owner"],
  input: z.object({ after: z.string().max(128).optional() }),
  output: z.object({ items: z.array(staffEntry), next: z.string().optional() }),
  handler: (ctx, _caller, { after }) => directory.listStaff(ctx, after),
});

export const nameStaff = defineOperation({
  summary: "Gives a principal a name, which stands before the one in their token",
  method: "POST",
  path: "/staff/name",
  access: ["owner"],
  input: z.strictObject({ principal, name: staffName }),
  output: staffEntry,
  handler: (ctx, caller, { principal, name }) => directory.nameStaff(ctx, principal, name, caller.principal),
});

export const eraseStaff = defineOperation({
  summary: "Erases a principal's names. No sign-in records one again.",
  method: "POST",
  path: "/staff/erase",
  access: ["owner"],
  input: z.strictObject({ principal }),
  output: staffEntry,
  handler: (ctx, caller, { principal }) => directory.eraseStaff(ctx, principal, caller.principal),
});
