import type { Handle } from "../../storage/journal/handles.ts";

/** A person's revisions: theirs alone, also about someone else, and unreadable. */
export interface Tally {
  readonly own: number;
  readonly shared: number;
  readonly lost: number;
}

/** The export that closed an access request. */
export interface Answer {
  readonly by: string;
  /** What was saved later is not in it. */
  readonly listedAt: number;
  /** False if the store knew nobody to export. */
  readonly known: boolean;
  /** Revisions handed over, and how many of those are also about someone else. */
  readonly exported: number;
  readonly shared: number;
  readonly withheld: number;
  readonly lost: number;
  /** The caller took the list, and never reported that it had read the bytes. */
  readonly listOnly: boolean;
  /** Its record as an outside copy, unless it was empty. */
  readonly copy?: string | undefined;
}

/** What the register keeps of an access request, beyond what it keeps of any. */
export interface AccessParticulars {
  /** The records of the person who asked, which stay theirs whoever gets the identifier next. */
  readonly askers?: readonly Handle[] | undefined;
  readonly answer?: Answer | undefined;
}
