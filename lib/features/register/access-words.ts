// The console uses this too, so nothing here may import Node's modules.
import type { AccessAnswer } from "../../forget/requests/access-terms.ts";

export const ASKER_ERASED = "Erased since they asked. The reason and ticket go with them, and an answer is still due.";

export function answerOutcome({ known, listOnly }: AccessAnswer): "answered" | "listed" | "nothing-found" {
  if (!known) return "nothing-found";
  return listOnly ? "listed" : "answered";
}

export function answerInWords({ known, listOnly, exported, shared, withheld, lost }: AccessAnswer): string {
  if (!known) return "Nothing found: the store held no such person";
  const figure = (number: number): string => number.toLocaleString("en");
  return [
    `${figure(exported)} ${exported === 1 ? "revision" : "revisions"} ${listOnly ? "listed for a program" : "exported"}`,
    shared > 0 && `${figure(shared)} of them also about others`,
    withheld > 0 && `${figure(withheld)} withheld`,
    lost > 0 && `${figure(lost)} lost`,
  ]
    .filter(Boolean)
    .join(", ");
}
