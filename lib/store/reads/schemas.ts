import { z } from "zod";
import { digest, generation, time } from "../../kernel/common/schemas.ts";
import { bareReference } from "../../kernel/graft/schemas.ts";
import { looseReference, reference } from "../access/schemas.ts";

export const artifactInfo = z.object({
  reference,
  key: z.string().describe("Opaque, and the same in every generation. Purge calls name the artifact by it."),
  mediaType: z.string(),
  size: z.int(),
  sha256: digest.describe("Of the payload"),
  dependencies: z.array(reference),
});

export const readReference = looseReference.extend({ generation });

export const readManyOptions = z.object({
  rebind: z.boolean().optional().describe("Accept references of retired generations. The results carry current ones."),
  forgotten: z
    .enum(["fail", "skip"])
    .optional()
    .describe("With `skip`, forgotten revisions are left out of the results"),
});

export const rebound = z.discriminatedUnion("status", [
  z.object({ status: z.literal("current"), reference }),
  z.object({ status: z.enum(["forgotten", "unknown"]) }),
]);

export const listedRevision = reference.extend({
  size: z.int(),
  savedAt: time.describe("By the clock of whoever saved it, which need not agree with the order of an id's revisions"),
  lost: z.literal(true).optional().describe("Its bytes are lost, so it cannot be read"),
  superseded: z.literal(true).optional().describe("A later revision replaced it and was forgotten. It is not current."),
  current: z.literal(true).optional().describe("It is its id's latest revision. Given only with `markCurrent`."),
});

export const idFilter = z.object({
  contains: z
    .string()
    .max(1024)
    .optional()
    .describe("Only ids that hold this text, in any case. A page can then be short or empty, and still have a `next`."),
  internal: z.boolean().optional().describe("With `false`, leaves out Forgetgate's own ids, under `forgetgate/`"),
});

export const listQuery = z.object({
  id: z.string().optional().describe("One id, or else every id that starts with `prefix`"),
  prefix: z.string().optional(),
  ...idFilter.shape,
  markCurrent: z.boolean().optional().describe("Marks each id's latest revision as `current`"),
  latest: z
    .boolean()
    .optional()
    .describe("Only each id's current revision. A store that does not exist has none. The last page can be empty."),
  reverse: z.boolean().optional().describe("By descending id, and newest first within an id"),
  after: bareReference.optional().describe("The `next` of the page before"),
  limit: z.int().optional(),
});

export const countQuery = listQuery.pick({ prefix: true, contains: true, internal: true, after: true });

export const revisionCount = z.object({
  ids: z.int(),
  revisions: z.int(),
  deleted: z
    .int()
    .optional()
    .describe("Revisions besides those, which are deleted but still stored. Absent with `prefix` or `contains`."),
  next: bareReference.optional().describe("Ids may remain. Pass this as `after`, and add up the answers."),
});

export const currentValue = z.object({
  latest: listedRevision.nullable(),
  forgotten: z.literal(true).optional().describe("The revision that was saved last was forgotten"),
  reason: z.string().optional().describe("Why there is no current revision"),
});

export const relatives = z.object({
  count: z.int(),
  items: z
    .array(bareReference.extend({ direct: z.boolean().describe("One of the two lists the other as a dependency") }))
    .describe("Nearest first, from `offset` on, and at most `limit`"),
});

export const lineage = z.object({ sources: relatives, derived: relatives });
