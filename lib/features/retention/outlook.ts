import { sum } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as schemas from "./schemas.ts";
import type { Due, RetentionSurvey } from "./survey.ts";

const ITEMS_SHOWN = 100;

/** A summary of what is due, as it is shown to an operator. */
export type Outlook = Inferred<typeof schemas.outlook>;

export const isSkipped = ({ standing }: Due): boolean => standing === "held" || standing === "needed";

export function outlookOf({ due, derived, derivedMessages }: RetentionSurvey): Outlook {
  const count = (matches: (item: Due) => boolean): number => sum(due, (item) => Number(matches(item)));
  const going = (kind: Due["kind"]): number => count((item) => item.kind === kind && !isSkipped(item));
  return {
    artifacts: going("artifact"),
    documents: going("document"),
    messages: going("message"),
    unsigned: going("unsigned"),
    derived,
    derivedMessages,
    needApproval: count(({ standing }) => standing === "approval"),
    skipped: count(isSkipped),
    items: due.slice(0, ITEMS_SHOWN).map(({ handle: _handle, ...item }) => item),
  };
}
