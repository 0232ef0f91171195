import { itemsIn, type RemovedItems } from "../../lib/forget/requests/counts.ts";
import { count } from "../parts/format.ts";

export { itemsIn };

export function countsInWords({ revisions, selections, streams, unreadable = 0 }: RemovedItems): string {
  const others = [
    selections > 0 && count(selections, "selection"),
    streams > 0 && count(streams, "stream"),
    unreadable > 0 && count(unreadable, "unreadable object"),
  ];
  return [count(revisions, "revision"), ...others].filter(Boolean).join(", ");
}
