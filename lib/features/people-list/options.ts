import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as schemas from "./schemas.ts";

export const HIDDEN_CHOICES = ["include", "skip"] as const;

/** In which a list is given back with its outcomes. */
export const LIST_FORMATS = ["csv", "xlsx"] as const;
export type ListFormat = (typeof LIST_FORMATS)[number];

export type ListOptions = Inferred<typeof schemas.listOptions>;
