import type { JournalMark } from "./receipt.ts";

export const SEAL_TYPE = "forgetgate-journal+jwt";
export const SEAL_FORMAT = 1;

/** The signed last line of an export. A hash chain alone would not show that it was cut short or made up. */
export interface JournalSeal {
  readonly format: typeof SEAL_FORMAT;
  readonly store: string;
  readonly at: number;
  readonly head: JournalMark;
}
