import { z } from "zod";
import { eventFilter, storeEvent } from "../../../features/history/schemas.ts";
import { sweepPage, sweptRecord } from "../../../features/retention/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { defineOperation } from "../definition/operation.ts";
import { inRequestPath, requestIdOf } from "./request-access.ts";

const limit = z.coerce.number<number>().int().min(1).max(500).default(100);

export const listEvents = defineOperation({
  summary: "Lists what the journal records as events, newest first. A page can be empty and still have a `next`.",
  method: "POST",
  path: "/stores/{store}/events",
  access: ["audit", "admin"],
  input: z.strictObject({ store, ...eventFilter.shape, after: z.int().min(1).optional(), limit }),
  output: z.object({ items: z.array(storeEvent), next: z.int().optional() }),
  handler: async (ctx, _caller, { store, ...query }) =>
    (await import("../../../features/history/list-events.ts")).listEvents(ctx, store, query),
});

export const listSweeps = defineOperation({
  summary:
    "Lists what retention sweeps did, and says when the next comes. A page can be empty and still have a `next`.",
  method: "GET",
  path: "/stores/{store}/sweeps",
  access: ["admin", "audit"],
  input: z.object({ store, after: z.string().min(1).max(128).optional(), limit }),
  output: sweepPage,
  handler: async (ctx, _caller, { store, ...page }) =>
    (await import("../../../features/retention/past-sweeps.ts")).listSweeps(ctx, store, page),
});

export const sweptRecords = defineOperation({
  summary: "Lists the due documents and messages that a sweep's request has redacted",
  method: "GET",
  path: "/stores/{store}/sweeps/{request}/records",
  access: ["admin", "audit"],
  input: z.object({ ...inRequestPath, after: z.string().max(128).optional() }),
  output: z.object({ items: z.array(sweptRecord), next: z.string().optional() }),
  handler: async (ctx, _caller, { after, ...path }) =>
    (await import("../../../features/retention/past-sweeps.ts")).sweptRecords(ctx, requestIdOf(path), after),
});
