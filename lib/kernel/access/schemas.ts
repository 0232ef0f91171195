import { z } from "zod";
import { DAY_SECONDS, HOUR_SECONDS } from "../common/time.ts";
import { parseGrant, ROLES } from "./roles.ts";

export const grant = z.object({ store: z.string().describe("A store's name, or `*`"), role: z.enum(ROLES) });

export const identity = z.object({
  principal: z.string().describe("An opaque id, safe to keep in tables and receipts"),
  grants: z.array(grant),
  selfApproval: z
    .enum(["never", "as-owner", "always"])
    .describe("Where this caller may approve a request of their own"),
});

export const tokenRequest = z.strictObject({
  subject: z.string().min(1).max(256).describe("Tokens with the same subject act as the same principal"),
  grants: z
    .array(z.string().refine(parseGrant, `Expected STORE:ROLE or *:ROLE, with a role of ${ROLES.join(", ")}`))
    .min(1)
    .max(100)
    .describe("Each is STORE:ROLE or *:ROLE"),
  seconds: z
    .int()
    .min(1)
    .max(366 * DAY_SECONDS)
    .default(12 * HOUR_SECONDS),
});
