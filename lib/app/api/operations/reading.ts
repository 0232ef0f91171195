import { z } from "zod";
import { store } from "../../../kernel/common/schemas.ts";
import { bareReference } from "../../../kernel/graft/schemas.ts";
import { link } from "../../../kernel/ports/schemas.ts";
import * as counts from "../../../store/reads/count.ts";
import * as lists from "../../../store/reads/list.ts";
import * as reads from "../../../store/reads/read.ts";
import {
  artifactInfo,
  countQuery,
  currentValue,
  listedRevision,
  listQuery,
  readManyOptions,
  readReference,
  revisionCount,
} from "../../../store/reads/schemas.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { artifactOrReference, byteStream, pageLimit } from "../schemas/common.ts";
import { getWhatFits, readWhatFits } from "./inline-artifacts.ts";

const oneArtifact = z.strictObject({ store, reference: readReference });

export const read = defineOperation({
  summary: "Reads as many of the references as fit in one answer",
  method: "POST",
  path: "/stores/{store}/artifacts/read",
  access: ["read"],
  input: z.strictObject({
    store,
    references: z.array(readReference).max(MAX_BATCH),
    ...readManyOptions.shape,
  }),
  output: z.object({
    artifacts: z.array(artifactOrReference),
    answered: z.int().describe("How many of the references this covers. Send the others again."),
  }),
  handler: (ctx, _caller, { store, references, ...options }) => readWhatFits(ctx, store, references, options),
});

export const get = defineOperation({
  summary: "Gives the current artifact of each id, or null, for as many of the ids as fit in one answer",
  method: "POST",
  path: "/stores/{store}/artifacts/get",
  access: ["read"],
  input: z.strictObject({ store, ids: z.array(z.string()).max(MAX_BATCH) }),
  output: z.object({
    artifacts: z.array(artifactOrReference.nullable()).describe("In the order of the ids. Send the others again."),
  }),
  handler: async (ctx, _caller, { store, ids }) => ({ artifacts: await getWhatFits(ctx, store, ids) }),
});

export const describeArtifact = defineOperation({
  summary: "Describes an artifact, with a short-lived link if its payload moves by link",
  method: "POST",
  path: "/stores/{store}/artifacts/describe",
  access: ["read"],
  input: oneArtifact,
  output: artifactInfo.extend({ link: link.optional() }),
  async handler(ctx, _caller, { store, reference }) {
    const linked = await reads.linkArtifact(ctx, store, reference);
    if (linked) return linked;
    const { body, ...info } = await reads.openArtifact(ctx, store, reference);
    body.destroy();
    return info;
  },
});

export const download = defineOperation({
  summary: "Streams a payload that has no link",
  method: "POST",
  path: "/stores/{store}/artifacts/download",
  access: ["read"],
  input: oneArtifact,
  output: byteStream,
  handler: async (ctx, _caller, { store, reference }) => (await reads.openArtifact(ctx, store, reference)).body,
});

export const listRevisions = defineOperation({
  summary: "Lists revisions by id, oldest first within an id, or in reverse",
  method: "POST",
  path: "/stores/{store}/artifacts/list",
  access: ["read"],
  input: z.strictObject({ store, ...listQuery.shape, limit: pageLimit }),
  output: z.object({ items: z.array(listedRevision), next: bareReference.optional() }),
  handler: (ctx, _caller, { store, ...query }) => lists.listRevisions(ctx, store, query),
});

export const countRevisions = defineOperation({
  summary: "Counts the ids and revisions that a listing would give, a stretch of ids at a time",
  method: "POST",
  path: "/stores/{store}/artifacts/count",
  access: ["read"],
  input: z.strictObject({ store, ...countQuery.shape }),
  output: revisionCount,
  handler: (ctx, _caller, { store, ...query }) => counts.countRevisions(ctx, store, query),
});

export const latest = defineOperation({
  summary: "Gives an id's current revision: the one saved last, unless that was forgotten",
  method: "POST",
  path: "/stores/{store}/artifacts/latest",
  access: ["read"],
  input: z.strictObject({ store, id: z.string() }),
  output: currentValue,
  handler: (ctx, _caller, { store, id }) => lists.currentValue(ctx, store, id),
});
