import { z } from "zod";
import { requestView } from "../../forget/requests/schemas.ts";
import { digest, generation, store, time } from "../../kernel/common/schemas.ts";
import { KINDS } from "../../storage/catalog/entry.ts";
import { FAULTS } from "./check.ts";
import { SEVERITIES } from "./finding.ts";

export const finding = z.object({
  severity: z.enum(SEVERITIES),
  code: z.string(),
  message: z.string(),
  next: z.string().optional(),
  request: z.string().optional().describe("The request that it is about"),
  backup: z.string().optional().describe("The managed backup that it is about"),
});

export const checkedItem = z.object({
  kind: z.enum(KINDS),
  name: z.string().describe("An id, a stream's name or a digest. For what is unreadable, where it lay."),
  digest: digest.optional(),
});

/** The last record or index part that was read. Neither moves within an image. */
export const checkCursor = z.strictObject({ image: z.string(), key: z.string(), offset: z.int() });

export const damage = checkedItem.extend({
  kind: z.enum([...KINDS, "index"]),
  fault: z.enum(FAULTS),
  key: z.string().optional(),
});

export const checkInput = z.object({
  deep: z.boolean().optional(),
  backup: z.string().optional().describe("A managed backup to check in place of the live image"),
  after: checkCursor.optional(),
});

export const checkPage = z.object({
  generation,
  objects: z.int(),
  read: z.int().describe("The objects whose bytes have been read so far"),
  damaged: z.int().describe("Found by this call. `damage` lists the first 1,000."),
  damage: z.array(damage),
  lost: z
    .int()
    .describe("Records that were known to be lost before, and are no damage. `losses` lists the first 1,000."),
  losses: z.array(checkedItem),
  findings: z.array(finding).describe("On the first call for a store: what is wrong with its backups and requests"),
  remedy: z
    .string()
    .optional()
    .describe("On the first call: what to run if any call finds damage to more than an index"),
  deadCopies: z.int().describe("Dead images and stagings that are still stored. Their disposal is under way."),
  next: checkCursor.optional().describe("The `after` of the call that goes on"),
});

export const scrubProgress = z.object({
  finished: z.boolean().describe("If not, call again with `resume`"),
  passed: z.boolean().describe("It has found no damage so far. `doctor` says what is damaged and what to run."),
  bytesRead: z.int().describe("Of packs, large payloads and indexes, so far"),
  allReadSince: time.describe(
    "Every byte of the base and the managed backups has been read and found sound since then",
  ),
});

export const diagnosis = z.object({
  store,
  generation: generation.optional(),
  findings: z.array(finding),
});

export const upkeep = z.object({
  scrub: z.object({
    allReadSince: scrubProgress.shape.allReadSince,
    dueAt: time.describe("From then on, the daily pass starts the next scrub"),
    last: z
      .object({ startedAt: time, finished: z.boolean(), passed: z.boolean(), bytesRead: z.int() })
      .optional()
      .describe("The scrub under way, or else the last"),
  }),
  deletions: z.object({
    stored: z.int().describe("Deleted records whose bytes are still stored"),
    passes: z.array(requestView).describe("The deletion passes that have not ended"),
  }),
});
