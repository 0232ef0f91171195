import { sum } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { stubRows } from "../../storage/catalog/stubs.ts";
import { pinJson } from "../../storage/journal/pins.ts";
import { followUpFor } from "../requests/follow-up.ts";
import { MAX_LISTED_ITEMS, type NamedItem, namedItem } from "../requests/named-item.ts";
import type { Intake, Result } from "../requests/request.ts";
import type * as schemas from "../requests/schemas.ts";
import type { Blueprint } from "./blueprint.ts";
import type { Merge } from "./merge.ts";

export const ITEM_LISTS = ["added", "repaired", "leftOut", "lost", "held", "diverged"] as const;
type ItemList = (typeof ITEM_LISTS)[number];

/** The items that an `Intake` counts. */
export type IntakeItems<Item = NamedItem> = Omit<Inferred<typeof schemas.intakeItems>, ItemList> &
  Readonly<Record<ItemList, readonly Item[]>>;

/** A row that stands for a stream, or for a history of the planning rule's. */
function rowOfHistory({ inventory, rule }: Blueprint, name: string): number | undefined {
  return inventory.byName.first(inventory.handles("stream", name)) ?? rule.rowOfHistory(inventory, name);
}

export function intakeOf(blueprint: Blueprint, merge: Merge): { intake: Intake; items: IntakeItems } {
  const { inventory, losses, keeps } = blueprint;
  const isWhole = (row: number): boolean => !inventory.isStub(row);
  const kept = new Set(losses.kept);
  const stubs = stubRows(inventory).filter((row) => keeps(row) && !kept.has(row));
  const added = merge.added.filter(isWhole);
  const repaired = [...new Set([...merge.repaired, ...losses.recovered])].filter(isWhole);
  const listed = (rows: number[]): NamedItem[] =>
    rows.slice(0, MAX_LISTED_ITEMS + 1).map((row) => namedItem(inventory, row));
  const vanished = Array.from(
    losses.vanished.keys(),
    (name): NamedItem => ({ key: inventory.handles("unreadable", name), kind: "lost", name }),
  );
  const intake = {
    added: added.length,
    repaired: repaired.length,
    forgotten: merge.forgotten,
    orphans: merge.orphans,
    divergedStreams: merge.divergedStreams.size,
    lost: stubs.length + sum(losses.vanished.values(), (records) => records),
    held: merge.held.length,
    lingering: new Set(merge.lingering).size,
    unreadable: kept.size,
    dropped: losses.givenUp.length,
  };
  const items = {
    added: listed(added),
    repaired: listed(repaired),
    leftOut: merge.leftOut,
    lost: [...listed(stubs), ...vanished],
    held: listed(merge.held),
    diverged: listed([...merge.divergedStreams].flatMap((name) => rowOfHistory(blueprint, name) ?? [])),
    givenUp: losses.givenUp,
    unapproved: losses.unapproved,
    kept: losses.kept.map((row) => inventory.name(row)),
    truncated: false,
  };
  return { intake, items: cutItems(items, MAX_LISTED_ITEMS) };
}

export function mapItems<From, To>(items: IntakeItems<From>, map: (list: readonly From[]) => To[]): IntakeItems<To> {
  const lists = Object.fromEntries(ITEM_LISTS.map((name) => [name, map(items[name])]));
  return { ...items, ...(lists as Record<(typeof ITEM_LISTS)[number], To[]>) };
}

export function cutItems<Item>(items: IntakeItems<Item>, limit: number): IntakeItems<Item> {
  const truncated = items.truncated || ITEM_LISTS.some((name) => items[name].length > limit);
  return { ...mapItems(items, (list) => list.slice(0, limit)), truncated };
}

/** What the result of an import, a restore or a backup adds. The witness keeps no id, only handles and objects' keys. */
export async function intakeResult(
  ctx: Context,
  blueprint: Blueprint,
): Promise<Pick<Result, "intake" | "intakeItems" | "followUp">> {
  const { head, inventory, merge, claims } = blueprint;
  if (!merge) return {};
  const { intake, items } = intakeOf(blueprint, merge);
  if (!claims[0]?.order.source) return { intake: { ...intake, lingering: 0 } };
  const nameless = mapItems(items, (list) => list.map((item) => (item.kind === "lost" ? item : { key: item.key })));
  const lingering = merge.lingering.map((row) => inventory.handle(row));
  const [intakeItems, followUp] = await Promise.all([
    pinJson(ctx, head.store, nameless),
    lingering.length > 0 ? followUpFor(ctx, head.store, lingering, [...merge.lingeringPeople]) : undefined,
  ]);
  return { intake, intakeItems, followUp };
}
