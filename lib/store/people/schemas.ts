import { z } from "zod";

export const standing = z
  .enum(["present", "erased", "not-found", "unknown"])
  .describe("`not-found`: an erasure named the identifier and found nobody. It is barred, like one that is `erased`.");
