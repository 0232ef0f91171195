import { z } from "zod";
import { digest } from "../common/schemas.ts";
import { MANIFEST_FORMAT, OBJECT_KINDS } from "./manifest.ts";

export const bareReference = z.object({ id: z.string(), revision: digest });

export const decided = {
  stream: z.string(),
  key: z.string().describe("Repeating a decision with the same key writes nothing"),
  actor: z.string().describe("Part of Graft's record: the application's own word for who decided"),
  reason: z.string(),
};

export const decision = z.object({
  id: digest,
  sequence: z.int(),
  ...decided,
  previous: digest.nullable(),
  action: z.enum(["accept", "withdraw"]),
  selection: digest,
  purpose: z.string(),
});

export const manifestEntry = z.object({
  kind: z.enum(OBJECT_KINDS),
  key: z.string().describe("The path below the kind: the digest, or the key of a decision"),
  size: z.int(),
  digest,
});

export const manifest = z.object({ format: z.literal(MANIFEST_FORMAT), id: digest, objects: z.array(manifestEntry) });

export const bundleLabels = z.strictObject({ scope: z.string(), generation: z.string() });
