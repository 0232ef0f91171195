import type { OutputOf } from "../../lib/app/api/registry.ts";
import { words } from "../parts/format.ts";

export type OutsideCopy = OutputOf<"listCopies">["items"][number];

export function copyInWords({
  kind,
  generation,
  destination,
  document,
}: Pick<OutsideCopy, "kind" | "generation" | "destination" | "document">): string {
  if (kind === "manual") return `Data to erase by hand in ${destination}`;
  if (kind === "destination") return `Data in ${destination}, which is no longer called`;
  if (kind === "subject-export") return `A person’s export of generation ${generation}`;
  if (kind === "document") return `${document ? "A document’s PDF" : "Records download"} of generation ${generation}`;
  return `${words(kind)} of generation ${generation}`;
}
