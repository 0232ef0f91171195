import { sum } from "../../kernel/common/collections.ts";
import type { Due, RetentionSurvey } from "./survey.ts";

const ITEMS_SHOWN = 100;

/** A summary of what is due, as it is shown to an operator. */
export interface Outlook {
  readonly artifacts: number;
  readonly documents: number;
  readonly messages: number;
  /** A demo tenant's documents that are declared expired. */
  readonly unsigned: number;
  /** Other objects that go with those. */
  readonly derived: number;
  /** Among those, the ones that wait for an approver. */
  readonly needApproval: number;
  /** Due, but held, or needed by a document that is not. */
  readonly skipped: number;
  /** The longest due. */
  readonly items: readonly Omit<Due, "handle">[];
}

export const isSkipped = ({ standing }: Due): boolean => standing === "held" || standing === "needed";

export function outlookOf({ due, derived }: RetentionSurvey): Outlook {
  const count = (matches: (item: Due) => boolean): number => sum(due, (item) => Number(matches(item)));
  const going = (kind: Due["kind"]): number => count((item) => item.kind === kind && !isSkipped(item));
  return {
    artifacts: going("artifact"),
    documents: going("document"),
    messages: going("message"),
    unsigned: going("unsigned"),
    derived,
    needApproval: count(({ standing }) => standing === "approval"),
    skipped: count(isSkipped),
    items: due.slice(0, ITEMS_SHOWN).map(({ handle: _handle, ...item }) => item),
  };
}
