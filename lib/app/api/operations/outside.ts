import { z } from "zod";
import * as acknowledgements from "../../../features/outside/acknowledge.ts";
import * as copies from "../../../features/outside/copies.ts";
import * as marked from "../../../features/outside/record-copy.ts";
import * as registration from "../../../features/outside/registration.ts";
import * as resending from "../../../features/outside/resend.ts";
import {
  destination,
  destinationInput,
  destinationStatus,
  mark,
  outsideCopy,
} from "../../../features/outside/schemas.ts";
import { destinationStatuses } from "../../../features/outside/statuses.ts";
import { DIGEST_PATTERN } from "../../../kernel/common/digest.ts";
import { digest, store } from "../../../kernel/common/schemas.ts";
import { enter } from "../../../storage/journal/gate.ts";
import { reading } from "../../../store/access/access.ts";
import { looseReference } from "../../../store/access/schemas.ts";
import { checkReferences } from "../../../store/reads/read.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import { defineOperation } from "../definition/operation.ts";

const OVERSEERS = ["admin", "request", "approve", "audit"] as const;

export const artifactKeys = defineOperation({
  summary: "Gives the stable opaque key of each reference, by which purge calls name it",
  method: "POST",
  path: "/stores/{store}/artifacts/keys",
  access: ["read", "write"],
  input: z.strictObject({ store, references: z.array(looseReference).max(MAX_BATCH) }),
  output: z.object({ keys: z.array(z.string()) }),
  handler: (ctx, _caller, { store, references }) =>
    reading(ctx, store, async (image) => {
      checkReferences(image, references);
      return { keys: references.map(({ revision }) => image.handles("object", revision)) };
    }),
});

export const addDestination = defineOperation({
  summary:
    "Registers a system that keeps copies, or changes its URL. Without a URL or a queue, someone erases there by hand.",
  method: "POST",
  path: "/stores/{store}/destinations",
  access: ["admin"],
  input: z.strictObject({ store, ...destinationInput.shape }),
  output: destination.extend({ secret: z.string().optional().describe("Verifies its purge calls") }),
  handler: (ctx, caller, { store, ...input }) =>
    registration.addDestination(ctx, store, { ...input, by: caller.principal }),
});

export const listDestinations = defineOperation({
  summary: "Lists a store's destinations, with how far each has acknowledged",
  method: "GET",
  path: "/stores/{store}/destinations",
  access: OVERSEERS,
  input: z.object({ store }),
  output: z.object({
    destinations: z.array(destinationStatus),
  }),
  handler: async (ctx, _caller, { store }) => ({ destinations: await destinationStatuses(ctx, store) }),
});

export const removeDestination = defineOperation({
  summary: "Stops calling a destination. What it holds becomes an outstanding outside copy.",
  method: "POST",
  path: "/stores/{store}/destinations/remove",
  access: ["admin"],
  input: z.strictObject({ store, name: z.string() }),
  output: outsideCopy,
  handler: (ctx, caller, { store, name }) => registration.removeDestination(ctx, store, name, caller.principal),
});

export const acknowledgePurge = defineOperation({
  summary: "Says that a deferred destination has carried out a purge call, and how much it removed",
  method: "POST",
  path: "/stores/{store}/destinations/acknowledge",
  access: ["write", "restore", "admin"],
  input: z.strictObject({ store, ticket: z.string().max(1000).describe("From the call"), count: z.int().min(0) }),
  output: z.object({ count: z.int().describe("As it was first acknowledged") }),
  handler: (ctx, caller, { store, ...input }) =>
    acknowledgements.acknowledgePurge(ctx, store, { ...input, by: caller.principal }),
});

export const resendPurges = defineOperation({
  summary: "Sends a deferred destination the calls that it has not acknowledged, once more",
  method: "POST",
  path: "/stores/{store}/destinations/resend",
  access: ["admin"],
  input: z.strictObject({ store, name: z.string() }),
  output: z.object({}),
  async handler(ctx, _caller, { store, name }) {
    await resending.resendPurges(ctx, store, name);
    return {};
  },
});

export const listCopies = defineOperation({
  summary: "Lists outside copies: exports, tasks to erase by hand, and removed destinations",
  method: "GET",
  path: "/stores/{store}/copies",
  access: OVERSEERS,
  input: z.object({
    store,
    show: z.enum(["outstanding", "all"]).default("outstanding"),
    only: z.enum(["tasks", "copies"]).optional().describe("Only the tasks to erase by hand, or only the rest"),
    after: z.string().max(128).optional(),
  }),
  output: z.object({ items: z.array(outsideCopy), next: z.string().optional() }),
  async handler(ctx, _caller, { store, show, ...query }) {
    await enter(ctx, store);
    return copies.listOutsideCopies(ctx, store, { ...query, outstanding: show === "outstanding", limit: MAX_BATCH });
  },
});

export const recordCopy = defineOperation({
  summary: "Records a copy that the caller is about to take by other means",
  method: "POST",
  path: "/stores/{store}/copies",
  access: ["write", "restore", "admin"],
  input: z.strictObject({ store, digest: digest.regex(DIGEST_PATTERN, "Expected a SHA-256 digest").optional() }),
  output: outsideCopy.extend({ mark }),
  handler: (ctx, caller, { store, digest }) => marked.recordCopy(ctx, store, { by: caller.principal, digest }),
  replay: {
    remember: ({ id }) => id,
    recall: (ctx, { store }, id) => copies.getOutsideCopy(ctx, store, id) as Promise<marked.MarkedCopy>,
  },
});

export const markCopyDestroyed = defineOperation({
  summary: "Records the caller's statement that an outside copy is gone",
  method: "POST",
  path: "/stores/{store}/copies/{copy}/destroyed",
  access: ["admin", "approve"],
  input: z.strictObject({ store, copy: z.string() }),
  output: outsideCopy,
  async handler(ctx, caller, { store, copy }) {
    await enter(ctx, store);
    return copies.markDestroyed(ctx, store, copy, caller.principal);
  },
});
