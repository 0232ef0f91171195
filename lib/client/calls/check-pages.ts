import type { OutputOf } from "../../app/api/registry.ts";

type CheckAnswer = OutputOf<"check">;

/** What a check has found so far, with the answer to one more call. */
export function withNextPage(found: CheckAnswer, { objects, read, damaged, damage, next }: CheckAnswer): CheckAnswer {
  return { ...found, objects, read, next, damaged: found.damaged + damaged, damage: [...found.damage, ...damage] };
}
