import { z } from "zod";
import { digest, store } from "../../../kernel/common/schemas.ts";
import { decision } from "../../../kernel/graft/schemas.ts";
import { looseReference, reference } from "../../../store/access/schemas.ts";
import * as decisions from "../../../store/decisions/decide.ts";
import { acceptInput, recallInput, selection, streamQuery, withdrawInput } from "../../../store/decisions/schemas.ts";
import * as selections from "../../../store/decisions/selections.ts";
import * as streams from "../../../store/decisions/streams.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";
import { artifactOrReference, pageLimit } from "../schemas/common.ts";
import { inlineWhatFits } from "./inline-artifacts.ts";

const stream = z.string();

export const select = defineOperation({
  summary: "Records some roots together with all that they depend on",
  method: "POST",
  path: "/stores/{store}/selections",
  access: ["write"],
  input: z.strictObject({ store, roots: z.array(looseReference) }),
  output: selection,
  handler: (ctx, _caller, { store, roots }) => selections.select(ctx, store, roots),
});

export const readSelection = defineOperation({
  summary: "Gives a selection's roots and artifacts",
  method: "POST",
  path: "/stores/{store}/selections/read",
  access: ["read"],
  input: z.strictObject({ store, selection: digest }),
  output: selection,
  handler: (ctx, _caller, { store, selection }) => selections.readSelection(ctx, store, selection),
});

export const accept = defineOperation({
  summary: "Accepts some roots, or an existing selection, for a purpose",
  method: "POST",
  path: "/stores/{store}/streams/accept",
  access: ["write"],
  input: z.strictObject({ store, ...acceptInput.shape }),
  output: decision,
  handler: (ctx, _caller, { store, ...input }) => decisions.accept(ctx, store, input),
});

export const withdraw = defineOperation({
  summary: "Withdraws the acceptance at a stream's head",
  method: "POST",
  path: "/stores/{store}/streams/withdraw",
  access: ["write"],
  input: z.strictObject({ store, ...withdrawInput.shape }),
  output: decision,
  handler: (ctx, _caller, { store, ...input }) => decisions.withdraw(ctx, store, input),
});

export const recall = defineOperation({
  summary: "Reads what a stream has accepted for a purpose",
  method: "POST",
  path: "/stores/{store}/streams/recall",
  access: ["read"],
  input: z.strictObject({ store, ...recallInput.shape }),
  output: z.discriminatedUnion("status", [
    z.object({ status: z.literal("missing") }),
    z.object({ status: z.literal("withdrawn"), decision }),
    z.object({
      status: z.literal("accepted"),
      decision,
      selection: digest,
      roots: z.array(reference),
      artifacts: z.array(artifactOrReference),
    }),
  ]),
  async handler(ctx, _caller, { store, ...input }) {
    const recalled = await streams.recall(ctx, store, input);
    return recalled.status === "accepted" ? { ...recalled, artifacts: inlineWhatFits(recalled.artifacts) } : recalled;
  },
});

export const history = defineOperation({
  summary: "Lists a stream's decisions, oldest first",
  method: "POST",
  path: "/stores/{store}/streams/history",
  access: ["read"],
  input: z.strictObject({ store, stream, after: z.int().min(0).default(0), limit: pageLimit }),
  output: z.object({ items: z.array(decision), next: z.int().optional() }),
  async handler(ctx, _caller, { store, stream, after, limit = MAX_BATCH }) {
    const items = await streams.history(ctx, store, stream, { after, limit: limit + 1 });
    return { items: items.slice(0, limit), next: items.length > limit ? after + limit : undefined };
  },
});

export const listStreams = defineOperation({
  summary: "Lists the head of each stream, by name",
  method: "POST",
  path: "/stores/{store}/streams/list",
  access: ["read"],
  input: z.strictObject({ store, ...streamQuery.shape, limit: pageLimit }),
  output: z.object({ items: z.array(decision), next: stream.optional() }),
  handler: (ctx, _caller, { store, ...query }) => streams.listStreams(ctx, store, query),
});
