import { z } from "zod";
import { time } from "../../kernel/common/schemas.ts";
import { personalRevision } from "../people/schemas.ts";

export const planPage = z.object({
  items: z.array(personalRevision),
  next: z.string().optional(),
  end: z
    .object({
      plan: z.string(),
      known: z.boolean().describe("False if the store knows nobody to export"),
      listedAt: time,
      request: z.string().optional().describe("The access request that it would answer"),
      otherOpen: z.array(z.string()).describe("The person's access requests that it would leave open"),
    })
    .optional()
    .describe("On the last page"),
});

export const begunExport = z.object({
  copy: z.string().optional(),
  request: z.string().optional(),
  handover: z.string().optional(),
});
