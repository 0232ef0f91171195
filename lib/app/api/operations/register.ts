import pMap from "p-map";
import { z } from "zod";
import { reviewWithCautions } from "../../../features/preview/cautioned-review.ts";
import { attemptEach } from "../../../features/register/bulk.ts";
import { entryOf } from "../../../features/register/entries.ts";
import * as listing from "../../../features/register/listing.ts";
import { outsideSystemsOf } from "../../../features/register/outside-systems.ts";
import * as overdue from "../../../features/register/overdue.ts";
import { type Review, reviewRequest } from "../../../features/register/review.ts";
import { outsideSystem, registerEntry, registerQuery, review, timeZone } from "../../../features/register/schemas.ts";
import { recordApproval, reject, wakeRequest } from "../../../forget/control/decisions.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { approvalScope } from "../../../forget/requests/schemas.ts";
import { mayApproveOwn } from "../../../kernel/access/roles.ts";
import { digest, store, time } from "../../../kernel/common/schemas.ts";
import { MAX_CAUTIONED, MAX_DECISIONS } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { attempted, REGISTRARS } from "../schemas/register.ts";
import { cancelAs, ending, inRequestPath, requestIdOf } from "./request-access.ts";

const query = z.strictObject({ store, ...registerQuery.shape });
const ids = z.strictObject({ store, requests: z.array(z.string()).max(MAX_DECISIONS) });
const decided = z.object({ items: z.array(attempted({ id: z.string() })) });

export const listRegister = defineOperation({
  summary: "Lists a store's Forgets and access requests, with their due dates and outcomes",
  method: "POST",
  path: "/stores/{store}/register",
  access: REGISTRARS,
  input: query,
  output: z.object({ items: z.array(registerEntry), next: z.string().optional() }),
  handler: (ctx, _caller, { store, ...query }) => listing.listRegister(ctx, store, query),
});

export const exportRegister = defineOperation({
  summary: "Gives a page of the register as CSV, with no free text. The first page has the header.",
  method: "POST",
  path: "/stores/{store}/register/export",
  access: REGISTRARS,
  input: query,
  output: z.object({ csv: z.string(), next: z.string().optional() }),
  async handler(ctx, _caller, { store, ...query }) {
    const { registerCsv } = await import("../../../features/register/export.ts");
    const { items, next } = await listing.listRegister(ctx, store, query);
    return { csv: registerCsv(items, { header: query.after === undefined }), next };
  },
});

export const getRegisterEntry = defineOperation({
  summary: "Gives a request's entry in the register",
  method: "GET",
  path: "/stores/{store}/requests/{request}/entry",
  access: REGISTRARS,
  input: z.object(inRequestPath),
  output: registerEntry,
  handler: async (ctx, _caller, path) => entryOf(ctx, await getRequest(ctx, requestIdOf(path))),
});

export const listRequestSystems = defineOperation({
  summary: "Says where each outside system stands with a Forget now",
  method: "GET",
  path: "/stores/{store}/requests/{request}/systems",
  access: [...REGISTRARS, "admin"],
  input: z.object(inRequestPath),
  output: z.object({ systems: z.array(outsideSystem) }),
  handler: async (ctx, _caller, path) => ({
    systems: await outsideSystemsOf(ctx, await getRequest(ctx, requestIdOf(path))),
  }),
});

export const extendDeadline = defineOperation({
  summary: "Records the one extension that a request's regime allows",
  method: "POST",
  path: "/stores/{store}/requests/{request}/extend",
  access: ["approve"],
  input: z.strictObject({
    ...inRequestPath,
    notifiedAt: time.optional().describe("When the person was told, if not now"),
    timeZone: timeZone.optional().describe("In which the notice is dated. The default is the request's."),
  }),
  output: registerEntry,
  handler: async (ctx, caller, { notifiedAt, timeZone, ...path }) =>
    entryOf(ctx, await overdue.extendDeadline(ctx, requestIdOf(path), caller.principal, notifiedAt, timeZone)),
});

export const reviewMany = defineOperation({
  summary: "Gives requests as an approval would take them: with what is held now, and their streams by name",
  method: "POST",
  path: "/stores/{store}/register/review",
  access: REGISTRARS,
  input: ids
    .extend({ cautions: z.boolean().optional().describe("Plans each afresh, for the warnings of its preview") })
    .refine(
      ({ cautions, requests }) => !cautions || requests.length <= MAX_CAUTIONED,
      `With cautions, one call takes at most ${MAX_CAUTIONED} requests`,
    ),
  output: z.object({
    items: z.array(review),
  }),
  async handler(ctx, _caller, { store, requests, cautions }) {
    const mostNames = Math.floor(ctx.callLimits.reviewStreamNames / requests.length);
    const reviewOf = (request: string): Promise<Review> =>
      (cautions ? reviewWithCautions : reviewRequest)(ctx, requestIdOf({ store, request }), mostNames);
    return { items: await pMap(requests, reviewOf, { concurrency: 16 }) };
  },
});

export const approveMany = defineOperation({
  summary: "Approves requests together, so that they share one replacement. Each is refused by itself.",
  method: "POST",
  path: "/stores/{store}/register/approve",
  access: ["approve"],
  input: z.strictObject({
    store,
    approvals: z.array(z.strictObject({ id: z.string(), effect: digest })).max(MAX_DECISIONS),
    scope: approvalScope.optional(),
  }),
  output: decided,
  async handler(ctx, caller, { store, approvals, scope }) {
    const terms = { by: caller.principal, scope, secondPerson: !mayApproveOwn(caller, store) };
    const items = await attemptEach(approvals, async ({ id, effect }) =>
      recordApproval(ctx, requestIdOf({ store, request: id }), { ...terms, effect }),
    );
    await pMap(items, async (item) => "request" in item && wakeRequest(ctx, item.request), { concurrency: 16 });
    return { items };
  },
});

export const rejectMany = defineOperation({
  summary: "Rejects requests that await approval or an answer. Each is refused by itself.",
  method: "POST",
  path: "/stores/{store}/register/reject",
  access: ["approve"],
  input: ids.extend(ending),
  output: decided,
  handler: async (ctx, caller, { store, requests, reasonCode }) => ({
    items: await attemptEach(
      requests.map((id) => ({ id })),
      ({ id }) => reject(ctx, requestIdOf({ store, request: id }), caller.principal, reasonCode),
    ),
  }),
});

export const cancelMany = defineOperation({
  summary: "Cancels requests before their point of no return. Each is refused by itself.",
  method: "POST",
  path: "/stores/{store}/register/cancel",
  access: ["approve", "request"],
  input: ids.extend(ending),
  output: decided,
  handler: async (ctx, caller, { store, requests, reasonCode }) => ({
    items: await attemptEach(
      requests.map((id) => ({ id })),
      ({ id }) => cancelAs(ctx, caller, { store, request: id, reasonCode }),
    ),
  }),
});
