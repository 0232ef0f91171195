import { z } from "zod";
import { OUTCOMES } from "../../../forget/requests/person-outcome.ts";
import { REQUEST_KINDS, REQUEST_STATUSES } from "../../../forget/requests/request.ts";
import { MAX_PEOPLE } from "../../../store/identifiers/identifier.ts";
import { bareReference, digest, generation, identifier, looseReference, store, time } from "./common.ts";
import { outside } from "./outside.ts";

export const roots = z
  .strictObject({
    revisions: z.array(looseReference).optional(),
    ids: z.array(z.string()).optional().describe("Every revision of each"),
    streams: z.array(z.string()).optional(),
    subject: identifier.optional(),
    subjects: z.array(identifier).max(MAX_PEOPLE).readonly().optional(),
    saved: z.strictObject({ from: time.optional(), before: time.optional() }).optional(),
    everything: z.boolean().optional(),
  })
  .refine((given) => Object.values(given).some((root) => root !== undefined), "Expected at least one kind of root");

export const approvalScope = z.enum(["exact", "cascade"]);

const counts = z.object({
  revisions: z.int(),
  selections: z.int(),
  streams: z.int(),
  bytes: z.int(),
  held: z.int().describe("Reached, but kept for now"),
  sharedPayloads: z.int().describe("Payloads that stay because a survivor has the same bytes"),
  siblings: z.int().describe("Surviving revisions of an id that loses one"),
  orphans: z.int().optional().describe("Payloads that go because no revision names them"),
  unreadable: z.int().optional().describe("Damaged objects that go, of which nothing says what they held"),
  unattributed: z.int().optional().describe("Survivors whose people were lost, with a record or with a whole store"),
  unexamined: z.int().optional().describe("Damaged objects that stay, and may hold what derives from the roots"),
});

export const intake = z.object({
  added: z.int(),
  repaired: z.int().default(0),
  forgotten: z.int(),
  orphans: z.int(),
  divergedStreams: z.int(),
  lost: z.int().default(0).describe("Records that neither the store nor the source has intact"),
  held: z.int().default(0).describe("Taken in although a Forget reaches them, because a hold keeps them"),
  lingering: z.int().default(0).describe("In the store although a finished Forget reaches them"),
  unreadable: z.int().describe("Unreadable stored objects that stay because a hold may cover them"),
  dropped: z.int().describe("Unreadable stored objects that were given up"),
});

const evidence = z
  .object({
    redacts: z.int().describe("Documents and messages that lose their personal part. Their evidence stays."),
    spared: z.int().describe("Pieces of evidence among the roots, which no Forget takes"),
  })
  .optional();

const result = z.object({
  pass: z.int().optional(),
  at: time,
  generationBefore: generation,
  generation,
  counts,
  peopleCounts: z
    .record(z.enum(OUTCOMES), z.int())
    .optional()
    .describe("How many of the people named had each outcome, after this pass and all before it"),
  intake: intake.optional(),
  followUp: z.object({ request: z.string() }).optional().describe("The Forget that a restore filed for what lingers"),
  evidence,
  unfinished: z.array(z.string()).optional().describe("Documents that it waits for, which can still be signed"),
  verified: z.object({ image: z.string(), descriptor: digest, objects: z.int(), bytes: z.int() }).optional(),
});

/** What a caller may see of a request. Its task token is among the fields that this leaves out. */
export const requestView = z.object({
  id: z.string(),
  store,
  kind: z.enum(REQUEST_KINDS),
  status: z.enum(REQUEST_STATUSES),
  requestedBy: z.string(),
  requestedAt: time,
  updatedAt: time,
  preview: z.object({ effect: digest, counts, at: time }).optional(),
  approval: z.object({ by: z.string(), at: time, scope: approvalScope, effect: digest.optional() }).optional(),
  endedBy: z.string().optional(),
  blocker: z
    .object({
      code: z.string(),
      category: z.enum(["invalid", "not-found", "conflict", "unauthenticated", "forbidden", "refused", "failed"]),
      retryAt: time.optional(),
    })
    .optional(),
  results: z.array(result).describe("One for each pass. Past 20 of them, the first sums up the oldest."),
});

const named = z.object({
  kind: z.enum(["revision", "selection", "stream", "content", "lost"]),
  name: z.string(),
  revision: digest.optional(),
});

export const personSummary = z.object({
  outcome: z.enum(OUTCOMES).describe("With `nothing-found`, data under another identifier may remain"),
  removed: z.int().describe("Revisions of their data"),
  held: z.int(),
  sameAs: z.int().optional().describe("The index of an earlier entry for the same person"),
});

export const explanation = z.object({
  store,
  generation,
  effect: digest.describe("What an approval refers to"),
  counts,
  removed: z.object({ artifacts: z.array(bareReference), selections: z.array(digest), streams: z.array(z.string()) }),
  items: z.array(
    named.extend({
      size: z.int(),
      via: z.int().nullable().describe("The index of the item that leads to this one, or null for a root"),
      held: z.boolean(),
      heldBy: z.string().optional(),
      added: z.boolean().describe("Outside what was approved before"),
    }),
  ),
  stays: z.object({ shared: z.array(bareReference), siblings: z.array(bareReference) }),
  damaged: z.array(named.extend({ key: z.string() })),
  backups: z.array(z.string()).describe("Managed backups that are retired with the generation"),
  outside,
  people: z.array(personSummary).optional().describe("What would become of each person, in the order named"),
  others: z
    .object({ people: z.int(), revisions: z.int(), items: z.array(bareReference) })
    .optional()
    .describe("Revisions that go and are also about people who stay"),
  evidence,
  unanswered: z.array(z.string()).optional().describe("Open access requests of people whom it erases"),
  truncated: z.boolean().describe("Some list was cut at `limit`. The counts never are."),
});
