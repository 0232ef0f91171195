import type { IntakeItems } from "../../../forget/control/intake-items.ts";
import { type Caller, hasRole } from "../../../kernel/access/roles.ts";

/** These roles are shown ids elsewhere too. A caller who may only write knows just those that they have sent. */
export const SEES_IDS = ["restore", "request", "approve"] as const;

export function itemsFor(caller: Caller, store: string, items: IntakeItems): IntakeItems {
  if (hasRole(caller, store, "read", ...SEES_IDS)) return items;
  return { ...items, lost: items.lost.map(({ key }) => ({ key })) };
}
