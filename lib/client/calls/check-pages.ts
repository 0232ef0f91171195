import type { OutputOf } from "../../app/api/registry.ts";

type Page = OutputOf<"check">;

/** What a check has found so far, with the answer to one more call. */
export function withNextPage(found: Page, { objects, read, damaged, damage, next }: Page): Page {
  return { ...found, objects, read, next, damaged: found.damaged + damaged, damage: [...found.damage, ...damage] };
}
