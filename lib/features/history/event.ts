import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as schemas from "./schemas.ts";

export type StoreEvent = Inferred<typeof schemas.storeEvent>;

/** An event, less what every journal entry says of itself. */
export type Happening = Omit<StoreEvent, "seq" | "at" | "generation" | "generationBefore">;
