import type { Request } from "../../forget/requests/request.ts";
import { STATUS_RULES } from "../../forget/requests/status.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { dueAt } from "../register/deadline.ts";
import { isOverdue } from "../register/overdue.ts";
import type * as schemas from "./schemas.ts";

export type Need = Inferred<typeof schemas.need>;

const waitsForPerson = ({ status }: Request): boolean =>
  STATUS_RULES[status].waitsFor === "approver" || STATUS_RULES[status].waitsFor === "export";

const madeAt = ({ requestedAt }: Request): number => requestedAt;

/** What a store's open requests need. One request can count twice, such as when it is both overdue and waiting. */
export function requestNeeds(open: readonly Request[], now: number): Need[] {
  const need = (kind: Need["kind"], applies: (request: Request) => boolean, timeOf = madeAt): Need[] => {
    const requests = open.filter(applies).sort((a, b) => timeOf(a) - timeOf(b));
    const [first] = requests;
    if (!first) return [];
    const code = kind === "blocked" ? first.blocker?.code : undefined;
    return [{ kind, count: requests.length, request: first.id, at: timeOf(first), code }];
  };
  return [
    ...need(
      "overdue",
      (request) => isOverdue(request, now),
      ({ register }) => (register && dueAt(register)) ?? now,
    ),
    ...need("blocked", ({ blocker, status }) => blocker !== undefined && status !== "held"),
    ...need("waiting", waitsForPerson),
    ...need("held", ({ status }) => status === "held"),
  ];
}
