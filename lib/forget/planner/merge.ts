import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { BlobAddress } from "../../storage/catalog/records.ts";
import { opaqueRows } from "../../storage/image/unreadable.ts";
import type { Inherited } from "../../storage/journal/entry.ts";
import { type ForgottenSaves, readForgottenSaves } from "../../storage/journal/forgotten-saves.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { linkPeople } from "../../store/person-records/links.ts";
import { isUnaliased } from "../../store/person-records/person-rows.ts";
import { isSubjectRow } from "../../store/person-records/record.ts";
import { MAX_LISTED_ITEMS, type NamedItem, namedItem } from "../requests/named-item.ts";
import type { Taken } from "../requests/request.ts";
import { tombstonesOfRows } from "./effect.ts";
import { heldRows } from "./held-rows.ts";
import { orderBeforeLaterSaves } from "./restored-order.ts";
import type { Rules, Screening } from "./screen-copy.ts";
import { newestSaves, orderUntimed } from "./superseded.ts";

/** What came of adding other copies of the store to its inventory. The rows are the inventory's. */
export class Merge {
  added: number[] = [];
  repaired: number[] = [];
  held: number[] = [];
  /** For a new backup: the held rows, grouped by the backup that first had them. */
  readonly inherited: { readonly rows: readonly number[]; readonly since: Inherited["since"] }[] = [];
  lingering: number[] = [];
  forgotten = 0;
  /** The first few of the items that were left out as forgotten. */
  leftOut: NamedItem[] = [];
  orphans = 0;
  readonly divergedStreams = new Set<string>();
  /** For what a Forget reaches only in the copy: each object's handle, and its name's. */
  buried: (readonly [object: Handle, name: Handle])[] = [];
  /** The save times of the buried revisions, so that no later restore makes an older save current. */
  readonly buriedSaves: ForgottenSaves = new Map();
  /** The identifiers among the buried records, and whether an erasure named their person. */
  readonly leftOutPeople: { readonly name: Handle; readonly isNamed: boolean }[] = [];
  /** The identifiers of named people who linger. */
  readonly lingeringPeople = new Set<Handle>();
  /** The units among the buried records, each with the reason that its Forget gave, if any. */
  readonly removedUnits = new Map<string, string | undefined>();
  /** Objects of a restored backup that the store does not need. They are read too, so that a damaged backup is refused. */
  spare: BlobAddress[] = [];
  /** Saves that may be later than every survivor of their id. */
  supersedes: ForgottenSaves = new Map();
}

/** Whether one of `rows` has the same number in its stream as a different decision in `inventory`. */
export function isFork(inventory: Inventory, stream: string, others: Inventory, rows: readonly number[]): boolean {
  const sequenceOf = (from: Inventory, row: number): number => from.number(row, FIELD.sequence);
  const records = inventory.byName.all(stream).filter((row) => !inventory.lost.has(row));
  const known = new Map(records.map((row) => [sequenceOf(inventory, row), inventory.handle(row)]));
  return rows.some((row) => (known.get(sequenceOf(others, row)) ?? others.handle(row)) !== others.handle(row));
}

/** The rows of a copy that can join the store: not forgotten, and not of a history that the store tells otherwise. */
function usableRows(live: Inventory, copy: Inventory, { excluded }: Screening, rules: Rules, into: Merge): number[] {
  const forked = rules.planning.forkedRows(live, copy);
  // A history that the planning rule finds forked is reported as a diverged stream.
  for (const history of forked.values()) into.divergedStreams.add(history);
  const unusable = copy.cascade(forked.keys(), { wholeStreams: false });
  // An opaque object is taken in only if a hold covers it, because it could contain someone who has been erased since.
  const opaque = copy.length > 0 && copy.kind(0) === "lost" ? opaqueRows(copy) : [];
  const heldBy = heldRows(copy, opaque.length > 0 ? rules.holds : []);
  const isSpent = (row: number): boolean => copy.kind(row) === "lost" && !copy.hasLostEdges(row) && !heldBy(row);
  const usable = copy.rowsWhere(
    (row) => !excluded.has(row) && !unusable.has(row) && !copy.lost.has(row) && !isSpent(row),
  );
  const decisions = usable.filter((row) => copy.kind(row) === "decision");
  for (const [stream, rows] of groupBy(decisions, (row) => copy.nameHandle(row))) {
    if (isFork(live, stream, copy, rows)) into.divergedStreams.add(copy.name(at(rows, 0)));
  }
  return usable.filter((row) => copy.kind(row) !== "decision" || !into.divergedStreams.has(copy.name(row)));
}

export interface ScreenedCopy {
  readonly copy: Inventory;
  readonly taken: Taken | undefined;
  readonly screening: Screening;
  readonly takesOrphans: boolean;
}

/** Adds a screened copy to the live inventory, and gives the rows whose save time it has set. */
export function mergeCopy(
  live: Inventory,
  { copy, taken, screening, takesOrphans }: ScreenedCopy,
  rules: Rules,
  into: Merge,
): number[] {
  const usable = usableRows(live, copy, screening, rules, into);
  const rows = takesOrphans ? usable : usable.filter((row) => copy.kind(row) !== "content");
  if (taken?.hasTimes) orderBeforeLaterSaves(live, copy, rows, taken.at);
  const { added, repaired, retimed } = live.absorb(copy, rows, taken?.hasTimes);
  const inStore = (some: number[]): number[] => some.flatMap((row) => live.byHandle.match(copy, row) ?? []);
  const named = screening.forgotten.slice(0, MAX_LISTED_ITEMS + 1).map((row) => namedItem(copy, row));
  into.added = into.added.concat(added);
  into.repaired = into.repaired.concat(repaired);
  into.held = into.held.concat(inStore(screening.held));
  into.lingering = into.lingering.concat(inStore(screening.lingering));
  into.forgotten += screening.forgotten.length;
  into.leftOut = into.leftOut.concat(named);
  into.orphans += usable.length - rows.length;
  into.buried = into.buried.concat(tombstonesOfRows(copy, screening.newlyFound));
  if (taken?.hasTimes) newestSaves(copy, screening.newlyFound, into.buriedSaves);
  for (const [unit, reason] of screening.removedUnits) into.removedUnits.set(unit, reason);
  const isIdentifier = (row: number): boolean => isSubjectRow(copy, row) && !isUnaliased(copy, row);
  for (const row of screening.newlyFound.filter(isIdentifier)) {
    into.leftOutPeople.push({ name: copy.nameHandle(row), isNamed: screening.named.has(row) });
  }
  const lingering = new Set(into.lingering);
  for (const row of screening.lingering.filter((each) => screening.named.has(each) && isIdentifier(each))) {
    // A request that named a readmitted identifier would take its new data too.
    const isOld = (record: number): boolean => lingering.has(record) || isUnaliased(live, record);
    if (live.byName.all(copy.nameHandle(row)).every(isOld)) into.lingeringPeople.add(copy.nameHandle(row));
  }
  linkPeople(live, live.people);
  return added.concat(retimed);
}

/** The forgotten saves that may be later than the rows in `dated`, and must then keep those from becoming current. */
export async function laterForgottenSaves(
  ctx: Context,
  live: Inventory,
  { copy, taken, screening }: ScreenedCopy,
  { head, isTombstoned }: Rules,
  dated: readonly number[],
): Promise<ForgottenSaves> {
  if (!taken) return new Map();
  const ids = new Set(isTombstoned ? dated.map((row) => live.nameHandle(row)).filter(isTombstoned) : []);
  const saves = newestSaves(copy, screening.forgotten, await readForgottenSaves(ctx, head.store, ids));
  if (taken.hasTimes) return saves;
  // Without times, any forgotten save of an id may have been the later one.
  const unordered = orderUntimed(live, copy, dated);
  const doubtful = dated.filter((row) => saves.has(live.nameHandle(row)));
  return newestSaves(live, doubtful, unordered);
}
