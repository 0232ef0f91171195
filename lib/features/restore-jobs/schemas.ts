import { z } from "zod";
import { store } from "../../kernel/common/schemas.ts";
import { admitRequest } from "../../storage/journal/schemas.ts";
import { MAX_IDENTIFIERS } from "../../store/identifiers/given.ts";
import { identifier } from "../../store/identifiers/schemas.ts";
import { mark, purge } from "../outside/schemas.ts";

const since = mark.describe("The mark that was recorded with the copy");

export const identifiers = z.array(identifier).max(MAX_IDENTIFIERS).readonly();

export const admitQuestion = admitRequest.extend({
  mark: mark
    .optional()
    .describe("The mark that was recorded with the copy. It sees deletes too, which a generation does not."),
});

export const erasedQuestion = z.strictObject({ store, since, identifiers });

export const erasedAnswer = z.object({
  erased: z.array(z.int()).describe("The places in `identifiers`, from 0, of those who have been erased since"),
});

export const purgesQuestion = z.strictObject({ store, since, after: z.string().max(200).optional() });

export const purgesPage = z.object({ items: z.array(purge), next: z.string().optional() });

export const replayOrder = z.strictObject({ store, destination: z.string(), since });

export const finishedRestore = z.strictObject({
  store,
  since,
  through: mark.describe("The mark that the gate gave before the job asked what to remove"),
  removed: z.int().min(0).optional().describe("How much the job removed, by its own count"),
});

export const signedRestore = z.object({
  id: z.string(),
  jws: z.string().describe("The signed statement"),
  isCurrent: z
    .boolean()
    .describe("False if something had been removed since `through`, so that the job must go on from there"),
});
