import { z } from "zod";
import { time } from "../../kernel/common/schemas.ts";
import { hold } from "../../storage/journal/schemas.ts";
import { identifier } from "../../store/identifiers/schemas.ts";

export const holdTarget = z.union(
  [
    z.strictObject({ subject: identifier }),
    z.strictObject({ id: z.string() }),
    z.strictObject({ everything: z.literal(true) }),
  ],
  {
    // A number that can name nobody has a message of its own.
    error: ({ errors }) =>
      errors.flat().find(({ code }) => code === "custom")?.message ??
      "Expected exactly one of {subject}, {id} and {everything: true}",
  },
);

export const namedHold = hold.extend({
  target: z.string().optional().describe("The held id. For a person, the id of their record: no identifier is kept."),
  onThisPerson: z.literal(true).optional().describe("With `keeping`: it was placed on that person"),
});

export const freedRequest = z.object({
  request: z.string(),
  requestedAt: time,
  freed: z.int().describe("Items that only this hold keeps from it"),
  held: z.int().describe("Items that it would go on waiting for"),
  needsApproval: z.boolean().describe("Its effect has outgrown its approval, so it would ask again first"),
});
