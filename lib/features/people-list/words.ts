import { rowsInWords } from "./row-numbers.ts";

interface UnreadParts {
  readonly headings: readonly { readonly row: number; readonly text: string }[];
  readonly skipped: readonly number[];
  readonly hidden: readonly number[];
  readonly otherSheets: readonly string[];
}

/** A sentence for each part of a file in which nobody is erased. */
export function leftOutInWords({ headings, skipped, hidden, otherSheets }: UnreadParts): string[] {
  return [
    ...headings.map(({ row, text }) => `Row ${row} was taken as a heading: ${text}`),
    ...(skipped.length > 0 ? [`Skipped: ${rowsInWords(skipped)}.`] : []),
    ...(hidden.length > 0 ? [`Hidden, and skipped: ${rowsInWords(hidden)}.`] : []),
    ...otherSheets.map((name) => `The sheet "${name}" was not read.`),
  ];
}
