import { z } from "zod";
import { generation, store } from "../../kernel/common/schemas.ts";
import { bareReference } from "../../kernel/graft/schemas.ts";

export const reference = z.object({ store, generation, ...bareReference.shape });

/** Where only identity matters, the store is optional and a generation is ignored. */
export const looseReference = bareReference.extend({ store: store.optional() });
