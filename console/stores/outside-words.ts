import type { OutputOf } from "../../lib/app/api/registry.ts";
import { words } from "../parts/format.ts";

export type OutsideCopy = OutputOf<"listCopies">["items"][number];

export function copyInWords({
  kind,
  generation,
  destination,
}: Pick<OutsideCopy, "kind" | "generation" | "destination">): string {
  if (kind === "manual") return `Data to erase by hand in ${destination}`;
  if (kind === "destination") return `Data in ${destination}, which is no longer called`;
  return `${words(kind)} of generation ${generation}`;
}
