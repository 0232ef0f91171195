import { z } from "zod";
import { digest, generation, store, time } from "../../kernel/common/schemas.ts";
import { ERROR_CATEGORIES } from "../../kernel/errors/catalog/entry.ts";
import { verifyAll } from "../../storage/journal/schemas.ts";
import { looseReference } from "../../store/access/schemas.ts";
import { MAX_PEOPLE } from "../../store/identifiers/identifier.ts";
import { identifier } from "../../store/identifiers/schemas.ts";
import { END_REASON_CODES } from "./end-reasons.ts";
import { PERSON_OUTCOMES } from "./person-outcome.ts";
import { REQUEST_KINDS } from "./request.ts";
import { UNREAD_CAUSES } from "./search-words.ts";
import { REQUEST_STATUSES } from "./status.ts";

// These are the parts of a request that a caller may see. The stored types in request.ts add the rest.

const MAX_PREFIXES = 1000;

export const timeRange = z.strictObject({
  from: time.optional().describe("In milliseconds since the epoch, and included"),
  before: time.optional().describe("In milliseconds since the epoch, and not included"),
});

export const roots = z
  .strictObject({
    revisions: z.array(looseReference).optional(),
    ids: z.array(z.string()).optional().describe("Every revision of each"),
    prefix: z
      .string()
      .optional()
      .describe("Every revision of each id that starts with it, except those under `forgetgate/`"),
    prefixes: z.array(z.string()).max(MAX_PREFIXES).readonly().optional(),
    streams: z.array(z.string()).optional(),
    subject: identifier
      .optional()
      .describe("A person, by any of their identifiers. One whom the store does not know is barred, not refused."),
    subjects: z.array(identifier).max(MAX_PEOPLE).readonly().optional(),
    saved: timeRange.optional(),
    everything: z.boolean().optional(),
  })
  .refine((given) => Object.values(given).some((root) => root !== undefined), "Expected at least one kind of root");

export const approvalScope = z.enum(["exact", "cascade"]);

export const endReason = z.enum(END_REASON_CODES);

export const counts = z.object({
  revisions: z.int(),
  selections: z.int(),
  streams: z.int(),
  bytes: z.int().describe("Of the revisions' payloads"),
  held: z.int().describe("Reached, but kept for now"),
  sharedPayloads: z.int().describe("Payloads that stay because a survivor has the same bytes"),
  siblings: z.int().describe("Surviving revisions of an id that loses one"),
  kept: z.int().optional().describe("Deleted items whose bytes stay for now, because a hold or newer data needs them"),
  orphans: z.int().optional().describe("Payloads that go because no revision names them"),
  unreadable: z.int().optional().describe("Damaged objects that go, of which nothing says what they held"),
  unattributed: z.int().optional().describe("Survivors whose people were lost, with a record or with a whole store"),
  unexamined: z.int().optional().describe("Damaged objects that stay, and may hold what derives from the roots"),
});

export const intake = z.object({
  added: z.int().describe("Objects that the store lacked. For a backup: those that only older backups still held."),
  repaired: z.int().default(0).describe("Damaged or lost objects that the source had intact"),
  forgotten: z.int().describe("Left out as forgotten, or as derived from something forgotten"),
  orphans: z.int().describe("Payloads that no revision names, left out because the store has forgotten something"),
  divergedStreams: z.int().describe("Streams left as they are, because the source has another history of them"),
  lost: z.int().default(0).describe("Records that neither the store nor the source has intact"),
  held: z.int().default(0).describe("Taken in although a Forget reaches them, because a hold keeps them"),
  lingering: z
    .int()
    .default(0)
    .describe("In the store although a finished Forget reaches them. A follow-up awaits approval."),
  unreadable: z.int().describe("Unreadable stored objects that stay because a hold may cover them"),
  dropped: z.int().describe("Unreadable stored objects that were given up"),
});

export const evidenceCounts = z.object({
  redacts: z.int().describe("Documents and messages that lose their personal part. Their evidence stays."),
  spared: z.int().describe("Pieces of evidence among the roots, which no Forget takes"),
});

export const peopleCounts = z.record(z.enum(PERSON_OUTCOMES), z.int());

export const result = z.object({
  pass: z.int().optional().describe("From 1. Results of the first release lack it, and are numbered by their place."),
  at: time,
  generationBefore: generation,
  generation,
  counts,
  peopleCounts: peopleCounts
    .optional()
    .describe("How many of the people named had each outcome, after this pass and all before it"),
  announced: z.int().optional().describe("How many people it named to destinations and restore jobs"),
  intake: intake.optional(),
  followUp: z.object({ request: z.string() }).optional().describe("The Forget that a restore filed for what lingers"),
  evidence: evidenceCounts.optional(),
  unfinished: z.array(z.string()).optional().describe("Documents that it waits for, which can still be signed"),
  verified: z
    .object({
      image: z.string(),
      descriptor: digest,
      objects: z.int(),
      bytes: z.int().describe("Of its records and payloads"),
      bytesRead: z
        .int()
        .optional()
        .describe(
          "How many of `bytes` this pass read back and hashed. Absent from a pass of an earlier release, which read them all.",
        ),
      allReadSince: time.optional().describe("Every byte of it has been read and hashed at or after this time"),
    })
    .optional()
    .describe("The image that was built, without any late writes. Absent if there was nothing to do."),
});

export const preview = z.object({ effect: digest.describe("What an approval refers to"), counts, at: time });

export const approval = z.object({
  by: z.string(),
  at: time,
  scope: approvalScope.describe(
    "`cascade` covers the roots and whatever derives from them, but no stream outside `effect`",
  ),
  effect: digest.optional().describe("What the approver saw. A policy sees none."),
});

export const blocker = z.object({
  code: z.string(),
  category: z.enum(ERROR_CATEGORIES),
  waitsFor: z.array(z.string()).readonly().optional().describe("The destinations that have not acknowledged"),
  retryAt: time.optional().describe("When the schedule tries again"),
});

export const search = z.object({
  request: z.string().describe("The search's own request"),
  at: time.describe("What was saved later was not searched"),
  texts: z.int(),
  people: z.int(),
  aliases: z.int().describe("Other identifiers of those people, which it could recognise only by their hashes"),
  records: z.int().describe("Revisions, decisions and orphans that it looked at"),
  bytes: z.int(),
  deleted: z.int().describe("How many of `records` were deleted and still stored. Their hits are not in `hits`."),
  hits: z.int(),
  unread: z.partialRecord(z.enum(UNREAD_CAUSES), z.int()).describe("Records that it could not read in full, by cause"),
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
  verify: verifyAll.optional(),
  deletionPass: z
    .string()
    .optional()
    .describe("Of a cleanup: the request that removes the bytes of deleted items. Check its status too."),
  search: search.optional().describe("Of a finished search, or of a Forget that was filed with one"),
  preview: preview.optional(),
  approval: approval.optional().describe("While awaiting, this is an earlier approval that the effect has outgrown"),
  endedBy: z.string().optional().describe("Who rejected or cancelled it"),
  endReason: endReason.optional().describe("Why, if they said"),
  blocker: blocker.optional(),
  results: z.array(result).describe("One for each pass, oldest first. Past 20 of them, the first sums up the oldest."),
});

export const named = z.object({
  kind: z.enum(["revision", "selection", "stream", "content", "lost"]),
  name: z.string().describe("The id, the stream's name, the selection's digest, or what is known of something lost"),
  revision: digest.optional(),
});

export const personSummary = z.object({
  outcome: z.enum(PERSON_OUTCOMES).describe("With `nothing-found`, data under another identifier may remain"),
  removed: z.int().describe("Revisions of their data"),
  held: z.int(),
  sameAs: z.int().optional().describe("The index of an earlier entry for the same person"),
});

export const namedItem = named.partial().extend({
  key: z.string().describe("All that is left of the item once the store no longer knows its name"),
});

export const intakeItems = z.object({
  added: z.array(namedItem),
  repaired: z.array(namedItem),
  leftOut: z
    .array(namedItem)
    .describe("Forgotten, or derived from it. Of a folder's items the store gives only the keys."),
  lost: z.array(namedItem),
  held: z.array(namedItem),
  diverged: z
    .array(namedItem)
    .describe("Streams and trails that stay as they are, because the copy has another history"),
  givenUp: z.array(z.string()).describe("Unreadable stored objects that it deletes, because giveUp names them"),
  unapproved: z.array(z.string()).describe("Those that giveUp must name too, or a run fails with would_give_up"),
  kept: z.array(z.string()).describe("Those that stay, because a hold may cover them or nobody has given them up"),
  truncated: z.boolean().describe("Some list was cut at `limit`. The counts never are."),
});

export const answer = z.object({
  by: z.string(),
  listedAt: time.describe("What was saved later is not in it"),
  known: z.boolean().describe("False if the store knew nobody to export"),
  exported: z.int().describe("Revisions handed over"),
  shared: z.int().describe("Those of `exported` that are also about someone else"),
  withheld: z.int(),
  lost: z.int(),
  listOnly: z.boolean().describe("The caller took the list, and did not report that it had read the bytes"),
  copy: z.string().optional().describe("Its record as an outside copy, unless it was empty"),
});

export const extension = z.object({
  by: z.string(),
  at: time,
  notifiedAt: time.optional(),
  timeZone: z.string().optional().describe("In which the notice is dated, if not the request's"),
});
