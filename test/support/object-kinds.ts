import { POOL_NAMES, poolKindOf } from "../../lib/storage/layout.ts";

/** The kinds of object that make up a base. */
export const BASE_KINDS = [...Object.keys(POOL_NAMES), "descriptor"];

/** Whether a key is of this kind of object in a pool, or else has this part. */
export const keyMatches = (key: string, part: string): boolean =>
  Object.hasOwn(POOL_NAMES, part) ? poolKindOf(key) === part : key.includes(part);
