import { z } from "zod";

export const link = z.object({
  url: z.string(),
  headers: z.record(z.string(), z.string()).describe("Signed headers that the request must carry"),
});
