import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type * as schemas from "./schemas.ts";

/** A person's revisions: theirs alone, also about someone else, and unreadable. */
export interface Tally {
  readonly own: number;
  readonly shared: number;
  readonly lost: number;
}

/** The export that closed an access request. */
export type AccessAnswer = Inferred<typeof schemas.answer>;

/** What the register keeps of an access request, beyond what it keeps of any. */
export interface AccessTerms {
  /** The records of the person who asked, which stay theirs whoever gets the identifier next. */
  readonly askers?: readonly Handle[] | undefined;
  readonly answer?: AccessAnswer | undefined;
}
