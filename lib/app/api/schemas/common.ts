import { z } from "zod";
import { numberFault } from "../../../store/identifiers/given.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import type { Bytes } from "../definition/operation.ts";

// Inputs are checked here for their shape. The rules for names, text and digests are the core's, with its messages.

/** As an operation's `output`: raw bytes, served as an attachment. */
export const byteStream = z.custom<Bytes>();

export const store = z.string().describe("The store's name");
export const digest = z.string().describe("SHA-256, as 64 lowercase hex digits");
export const time = z.number().describe("Milliseconds since the epoch");
export const generation = z.int().min(1);
export const base64 = z.string().regex(/^[A-Za-z0-9+/]*={0,2}$/, "Expected base64");
export const pageLimit = z.int().min(1).max(MAX_BATCH).optional();

/** A person's identifier. Text reaches the core as it was typed, since handles of earlier releases were made from that. */
export const identifier = z
  .union([z.string(), z.number()], { error: "Expected a string or a whole number" })
  .transform((given, context) => {
    const fault = typeof given === "number" ? numberFault(given) : undefined;
    if (fault) context.addIssue(fault);
    return String(given);
  })
  .describe("A person, by any of their identifiers. A whole number stands for its digits.");

export const bareReference = z.object({ id: z.string(), revision: digest });
export const reference = z.object({ store, generation, ...bareReference.shape });
/** Where only identity matters, the store is optional and a generation is ignored. */
export const looseReference = bareReference.extend({ store: store.optional() });

export const link = z.object({ url: z.string(), headers: z.record(z.string(), z.string()) });

export const artifactInfo = z.object({
  reference,
  key: z.string().describe("Opaque, and the same in every generation. Purge calls name the artifact by it."),
  mediaType: z.string(),
  size: z.int(),
  sha256: digest,
  dependencies: z.array(reference),
});

/** A payload that does not fit in the answer comes as its reference alone. */
export const artifactOrReference = z.union([artifactInfo.extend({ base64: z.string() }), z.object({ reference })]);
