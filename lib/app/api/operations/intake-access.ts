import type { IntakeItems } from "../../../forget/control/intake-items.ts";
import { type Caller, hasRole } from "../../../kernel/access/roles.ts";

/**
 * The roles that may see any id in a report, as they can elsewhere. One who may only write sees just the ids that they
 * sent.
 */
export const SEES_IDS = ["restore", "request", "approve"] as const;

export function itemsFor(caller: Caller, store: string, items: IntakeItems): IntakeItems {
  if (hasRole(caller, store, "read", ...SEES_IDS)) return items;
  return { ...items, lost: items.lost.map(({ key }) => ({ key })) };
}
