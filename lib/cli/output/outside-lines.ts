import type { OutsideCopy } from "../../client/methods/outside.ts";
import type { Explanation } from "../../client/methods/requests.ts";
import { count, timestamp } from "./format.ts";

type Outside = Explanation["outside"];

export function copyInWords({ kind, generation, at, destination, request }: OutsideCopy): string {
  if (kind === "manual") return `erase by hand in ${destination}, for request ${request}`;
  if (kind === "destination")
    return `removed destination ${destination}, told of no Forget after generation ${generation}`;
  return `${kind} of generation ${generation}, taken ${timestamp(at)}`;
}

export function outstandingLines(copies: {
  readonly count: number;
  readonly listed: readonly OutsideCopy[];
}): string[] {
  if (copies.count === 0) return [];
  const hidden = copies.count - copies.listed.length;
  return [
    "Stays outside, until someone destroys it:",
    ...copies.listed.map((copy) => `  ${copy.id}: ${copyInWords(copy)}`),
    ...(hidden > 0 ? [`  and ${count(hidden, "earlier one")}`] : []),
  ];
}

/** The part of a preview that is about other systems. Destinations hear only of a Forget that takes revisions or people. */
export function outsideLines({ destinations, copies }: Outside, callsThem: boolean, namesPeople: boolean): string[] {
  const named = (isManual: boolean, title: string): string[] => {
    const names = destinations.filter(({ kind }) => (kind === "manual") === isManual).map(({ name }) => name);
    return callsThem && names.length > 0 ? [`${title}: ${names.join(", ")}.`] : [];
  };
  const lines = [
    ...named(false, "Told to erase their copies, and waited for"),
    ...named(true, "To be erased by hand"),
    ...(namesPeople && destinations.length > 0
      ? ["There, all that is about the people named goes too, even if the store has nothing of them."]
      : []),
    ...outstandingLines(copies),
  ];
  return lines.length > 0 ? ["", ...lines] : [];
}
