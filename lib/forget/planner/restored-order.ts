import { groupBy } from "../../kernel/common/collections.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { clockSecondAt, SAVE_TIME_STEP } from "../../storage/catalog/save-order.ts";

/**
 * Dates each returning revision among the copy's `rows` before the first save that its id has had since `takenAt`. That
 * save could not order itself after a revision that was lost at the time. If a fast clock had dated the lost one, it
 * would otherwise come back as the later of the two.
 */
export function orderBeforeLaterSaves(
  live: Inventory,
  copy: Inventory,
  rows: readonly number[],
  takenAt = Infinity,
): void {
  const isReturning = (row: number): boolean => {
    if (copy.kind(row) !== "revision") return false;
    const known = live.byHandle.match(copy, row);
    return known === undefined || live.lost.has(known) || live.savedAt(known) < copy.savedAt(row);
  };
  const isBeyondCopy = (row: number): boolean => {
    const copied = copy.byHandle.match(live, row);
    return !live.lost.has(row) && (copied === undefined || copy.savedAt(copied) < live.savedAt(row));
  };
  // A packed row that the copy lacks may instead be an old one, which was lost then and has been restored since.
  const wasSavedSince = (row: number): boolean =>
    isBeyondCopy(row) && (live.container(row).pack === undefined || live.clockTime(row) > takenAt);
  if (live.length === 0) return;
  for (const [id, returning] of groupBy(rows.filter(isReturning), (row) => copy.nameHandle(row))) {
    const since = live.byName.all(id).filter(wasSavedSince);
    const first = since.reduce((time, row) => Math.min(time, live.savedAt(row)), Infinity);
    const overtaking = returning.filter((row) => copy.savedAt(row) >= first);
    for (const [index, row] of overtaking.sort((a, b) => copy.savedAt(b) - copy.savedAt(a)).entries()) {
      copy.setSavedAt(row, first - (index + 1) * SAVE_TIME_STEP, clockSecondAt(copy.clockTime(row)));
    }
  }
}
