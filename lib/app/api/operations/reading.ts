import { z } from "zod";
import * as lists from "../../../store/reads/list.ts";
import * as reads from "../../../store/reads/read.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import {
  artifactInfo,
  artifactOrReference,
  bareReference,
  byteStream,
  generation,
  link,
  looseReference,
  pageLimit,
  store,
} from "../schemas/common.ts";
import { listedRevision } from "../schemas/listings.ts";
import { readWhatFits } from "./inline-artifacts.ts";

const readReference = looseReference.extend({ generation });
const oneArtifact = z.strictObject({ store, reference: readReference });

export const read = defineOperation({
  summary: "Reads as many of the references as fit in one answer",
  method: "POST",
  path: "/stores/{store}/artifacts/read",
  access: ["read"],
  input: z.strictObject({
    store,
    references: z.array(readReference).max(MAX_BATCH),
    rebind: z.boolean().optional().describe("Accept references of retired generations"),
    forgotten: z.enum(["fail", "skip"]).optional(),
  }),
  output: z.object({
    artifacts: z.array(artifactOrReference),
    answered: z.int().describe("How many of the references this covers. Send the others again."),
  }),
  handler: (ctx, _caller, { store, references, ...options }) => readWhatFits(ctx, store, references, options),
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
  summary: "Lists revisions by id, oldest first within an id",
  method: "POST",
  path: "/stores/{store}/artifacts/list",
  access: ["read"],
  input: z.strictObject({
    store,
    id: z.string().optional(),
    prefix: z.string().optional(),
    after: bareReference.optional(),
    limit: pageLimit,
  }),
  output: z.object({ items: z.array(listedRevision), next: bareReference.optional() }),
  handler: (ctx, _caller, { store, ...query }) => lists.listRevisions(ctx, store, query),
});

export const latest = defineOperation({
  summary: "Gives an id's current revision: the one saved last, unless that was forgotten",
  method: "POST",
  path: "/stores/{store}/artifacts/latest",
  access: ["read"],
  input: z.strictObject({ store, id: z.string() }),
  output: z.object({
    latest: listedRevision.nullable(),
    forgotten: z.literal(true).optional().describe("The revision that was saved last was forgotten"),
    reason: z.string().optional().describe("Why there is no current revision"),
  }),
  handler: (ctx, _caller, { store, id }) => lists.currentValue(ctx, store, id),
});
