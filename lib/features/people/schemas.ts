import { z } from "zod";
import { bareReference } from "../../kernel/graft/schemas.ts";
import { listedRevision } from "../../store/reads/schemas.ts";

export const person = z.object({ person: bareReference.describe("The record on which their data depends") });

export const linked = person.extend({
  followUps: z
    .array(z.string())
    .describe("Erasures that now await approval, because an earlier one missed this person"),
});

export const personalRevision = listedRevision.extend({
  aboutOthers: z.boolean().describe("It is about someone else too, so an export leaves it out unless asked"),
});
