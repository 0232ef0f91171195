import { z } from "zod";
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
});
