import { rulesFor } from "../../forget/planner/intake.ts";
import { isFork } from "../../forget/planner/merge.ts";
import { screenCopy } from "../../forget/planner/screen-copy.ts";
import type { Taken } from "../../forget/requests/request.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Entry } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { singleKey } from "../../storage/image/tail.ts";
import { recordsLacking } from "../../storage/image/tail-notes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { forkedRows } from "../evidence/planning-rule.ts";

/** Records that a backup holds and the live image has lost. */
export interface GoneWrites {
  readonly entries: readonly Entry[];
  /** The live image's nameless lost rows that stand for the same records. */
  readonly explained: readonly number[];
}

export const NOTHING_GONE: GoneWrites = { entries: [], explained: [] };

/** The backup's rows whose stream or trail has continued differently in the store. No restore would take them in. */
function divergedRows(live: Inventory, backup: Inventory, lacking: readonly number[]): number[] {
  const decisions = lacking.filter((row) => backup.kind(row) === "decision");
  const streams = [...groupBy(decisions, (row) => backup.nameHandle(row))];
  const forks = streams.flatMap(([stream, rows]) => (isFork(live, stream, backup, rows) ? rows : []));
  return [...forks, ...forkedRows(live, backup).keys()];
}

/** Compares the live image with a backup of its own generation, which was taken before the image was loaded. */
export async function findGoneWrites(
  ctx: Context,
  head: JournalEntry,
  live: Inventory,
  backup: Inventory,
  taken: Taken,
): Promise<GoneWrites> {
  const lacking = backup.rowsWhere((row) => {
    const twin = live.byHandle.match(backup, row);
    // A replacement drops orphan payloads, and a stub holds nothing to bring back.
    return (twin === undefined || live.lost.has(twin)) && backup.kind(row) !== "content" && !backup.isStub(row);
  });
  if (lacking.length === 0) return NOTHING_GONE;
  const rules = await rulesFor(ctx, { head, holds: await holdsOf(ctx, head) });
  const { excluded: forgotten } = await screenCopy(ctx, live, backup, taken, rules);
  const diverged = backup.cascade(divergedRows(live, backup, lacking), { wholeStreams: false });
  const entries = lacking.filter((row) => !forgotten.has(row) && !diverged.has(row)).map((row) => backup.entry(row));

  const site = liveSite(ctx, head);
  const handles = new Set(entries.map(({ handle }) => handle));
  const keys = new Set(entries.map((entry) => singleKey(site, entry)));
  const lackedByBackup = await recordsLacking(ctx, site, backup);
  const isExplained = (row: number): boolean =>
    handles.has(live.handle(row)) ||
    keys.has(live.name(row)) ||
    (entries.length > 0 && lackedByBackup.get(live.name(row)) === 0);
  return { entries, explained: [...live.lost].filter(isExplained) };
}
