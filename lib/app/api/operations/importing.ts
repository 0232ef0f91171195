import { z } from "zod";
import * as adoption from "../../../features/transfer/adopt.ts";
import * as gate from "../../../features/transfer/copy-gate.ts";
import * as lookUps from "../../../features/transfer/look-ups.ts";
import { importLimits } from "../../../features/transfer/refusals.ts";
import {
  adopted,
  partAddress,
  payloadAddress,
  position,
  stagingAddress,
  startedStaging,
} from "../../../features/transfer/schemas.ts";
import * as parts from "../../../features/transfer/stage-part.ts";
import * as staging from "../../../features/transfer/staging.ts";
import { importPartBytes } from "../../../features/transfer/wire.ts";
import { intakeItemsOf } from "../../../forget/control/intake-items.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { intakeItems as items, requestView } from "../../../forget/requests/schemas.ts";
import { hasRole } from "../../../kernel/access/roles.ts";
import { digest, store } from "../../../kernel/common/schemas.ts";
import { forbidden } from "../../../kernel/errors/errors.ts";
import { link } from "../../../kernel/ports/schemas.ts";
import { enter } from "../../../storage/journal/gate.ts";
import { findHead } from "../../../storage/journal/journal.ts";
import { DEFAULT_LIMITS } from "../../../storage/journal/limits.ts";
import { DEFAULT_LISTED, MAX_SCREENED } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { giveUp, intent, listLimit, wireFormat } from "../schemas/transfer.ts";
import { itemsFor, SEES_IDS } from "./intake-access.ts";
import { inRequestPath, requestIdOf } from "./request-access.ts";

const SENDERS = ["write", "restore"] as const;

const finished = stagingAddress.extend({ parts: position, dryRun: z.boolean().optional(), limit: listLimit });
const nothing = z.object({});

export const importTerms = defineOperation({
  summary: "Says what a folder must meet to be imported. It changes nothing, and the store may be new.",
  method: "GET",
  path: "/stores/{store}/import/terms",
  access: SENDERS,
  input: z.object({ store }),
  output: z.object({ exists: z.boolean(), hasForgotten: z.boolean(), limits: z.record(z.string(), z.int()) }),
  async handler(ctx, _caller, { store }) {
    const head = (await findHead(ctx, store)) && (await enter(ctx, store));
    const limits = importLimits(head?.limits ?? DEFAULT_LIMITS);
    return { exists: head !== undefined, hasForgotten: Boolean(head?.tombstones.length), limits };
  },
});

export const admitCopy = defineOperation({
  summary: "Asks the gate about a Graft store folder or bundle. A refusal is an error.",
  method: "POST",
  path: "/stores/{store}/import/admit",
  access: SENDERS,
  input: z.strictObject({ store, ...intent }),
  output: nothing,
  handler: (ctx, _caller, { store, ...input }) => gate.admitCopy(ctx, store, input).then(() => ({})),
});

export const screenImport = defineOperation({
  summary: "Says which of these revisions and decisions were forgotten",
  method: "POST",
  path: "/stores/{store}/import/screen",
  access: SENDERS,
  input: z.strictObject({ store, digests: z.array(digest).max(MAX_SCREENED) }),
  output: z.object({ forgotten: z.array(digest) }),
  handler: async (ctx, _caller, { store, digests }) => ({
    forgotten: await lookUps.forgottenAmong(ctx, store, digests),
  }),
});

export const matchImport = defineOperation({
  summary:
    "Says which of these digests have one of these keys, so that a client can name what was left out of its folder",
  method: "POST",
  path: "/stores/{store}/import/match",
  access: SENDERS,
  input: z.strictObject({
    store,
    keys: z.array(z.string()).max(MAX_SCREENED),
    digests: z.array(digest).max(MAX_SCREENED),
  }),
  output: z.object({ matches: z.array(z.object({ key: z.string(), digest })) }),
  handler: async (ctx, _caller, { store, keys, digests }) => ({
    matches: await lookUps.matchKeys(ctx, store, keys, digests),
  }),
});

export const startStaging = defineOperation({
  summary: "Asks the gate, starts sending a Graft store in parts, and creates a store that is new",
  method: "POST",
  path: "/stores/{store}/import/start",
  access: SENDERS,
  input: z.strictObject({ store, format: wireFormat, ...intent }),
  output: startedStaging.extend({
    partBytes: z.int(),
    inlineBytes: z.int(),
  }),
  handler: async (ctx, _caller, { store, ...input }) => ({
    ...(await staging.startStaging(ctx, store, input)),
    partBytes: importPartBytes(ctx),
    inlineBytes: ctx.tuning.inlineBytes,
  }),
});

export const stagePart = defineOperation({
  summary: "Checks and stages one part. Parts are numbered from 0.",
  method: "PUT",
  path: "/stores/{store}/import/part",
  access: SENDERS,
  input: partAddress,
  output: nothing,
  handler: (ctx, _caller, address, body) => parts.stagePart(ctx, address, body).then(() => ({})),
});

export const linkStagedPayload = defineOperation({
  summary: "Gives a link for a payload that a staged record awaits, or null where it must go through stagePayload",
  method: "POST",
  path: "/stores/{store}/import/payload-link",
  access: SENDERS,
  input: payloadAddress,
  output: z.object({ link: link.nullable() }),
  handler: async (ctx, _caller, address) => ({ link: (await parts.linkStagedPayload(ctx, address)) ?? null }),
});

export const stagePayload = defineOperation({
  summary: "Stages a payload that a staged record awaits",
  method: "PUT",
  path: "/stores/{store}/import/payload",
  access: SENDERS,
  input: payloadAddress,
  output: nothing,
  handler: (ctx, _caller, address, body) => parts.stagePayload(ctx, address, body).then(() => ({})),
});

export const importStaged = defineOperation({
  summary: "Certifies the staged parts as a whole, and adds them to the store",
  method: "POST",
  path: "/stores/{store}/import/finish",
  access: ["write"],
  input: finished,
  output: adopted,
  async handler(ctx, caller, { dryRun, limit, ...input }) {
    const done = await adoption.adoptStaged(ctx, input, { kind: "import", by: caller.principal, dryRun, limit });
    return { ...done, items: done.items && itemsFor(caller, input.store, done.items) };
  },
});

export const restoreStaged = defineOperation({
  summary: "As importStaged, but it also repairs what is damaged, and keeps a stub for what neither copy holds intact",
  method: "POST",
  path: "/stores/{store}/import/restore",
  access: ["restore"],
  input: finished.extend({ salvage: z.boolean().optional(), giveUp }),
  output: adopted,
  handler: (ctx, { principal: by }, { dryRun, limit, giveUp, ...input }) =>
    adoption.adoptStaged(ctx, input, { kind: "restore", by, dryRun, limit, giveUp }),
});

export const intakeItems = defineOperation({
  summary: "Names what a finished import or restore added, repaired, left out and lost",
  method: "GET",
  path: "/stores/{store}/requests/{request}/intake",
  access: [...SEES_IDS, "write"],
  input: z.object({
    ...inRequestPath,
    limit: z.coerce.number<number>().pipe(listLimit.unwrap()).default(DEFAULT_LISTED),
  }),
  output: items,
  async handler(ctx, caller, { limit, ...path }) {
    await enter(ctx, path.store);
    const request = await getRequest(ctx, requestIdOf(path));
    if (request.requestedBy !== caller.principal && !hasRole(caller, path.store, ...SEES_IDS)) {
      throw forbidden("not_requester", "With the role write, you can list only what your own imports took in.");
    }
    return itemsFor(caller, path.store, await intakeItemsOf(ctx, request, limit));
  },
});

export const discardStaging = defineOperation({
  summary: "Disposes of staged parts that will not be adopted",
  method: "POST",
  path: "/stores/{store}/import/discard",
  access: SENDERS,
  input: stagingAddress,
  output: requestView,
  handler: (ctx, _caller, { store, staging }) => adoption.discardStaging(ctx, store, staging),
});
