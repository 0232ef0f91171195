export const HIDDEN_CHOICES = ["include", "skip"] as const;

/** In which a list is given back with its outcomes. */
export const LIST_FORMATS = ["csv", "xlsx"] as const;
export type ListFormat = (typeof LIST_FORMATS)[number];

export interface ListOptions {
  /** A header, a letter, or a number from 1. Needed unless exactly one column holds email addresses. */
  readonly column?: string | undefined;
  readonly sheet?: string | undefined;
  /** Of a text file. The default is UTF-8. */
  readonly encoding?: string | undefined;
  /** What to do with hidden rows, columns and sheets. The default is to refuse the list if they matter. */
  readonly hidden?: (typeof HIDDEN_CHOICES)[number] | undefined;
  readonly skipRows?: readonly number[] | undefined;
  /** Rows to read as people, although they would be refused or taken as headings. */
  readonly takeRows?: readonly number[] | undefined;
}
