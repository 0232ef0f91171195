import type { Request } from "./request.ts";

/** How many passes a request has made. */
export function passCount({
  results,
}: {
  readonly results: readonly Pick<Request["results"][number], "pass">[];
}): number {
  return results.at(-1)?.pass ?? results.length;
}
