import type { Context } from "../../kernel/ports/context.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { type Handle, HandleSet } from "../../storage/journal/handles.ts";
import { pinnedHandles, pinnedJson } from "../../storage/journal/pins.ts";
import type { PersonEffect } from "../requests/person-outcome.ts";
import type { Request } from "../requests/request.ts";
import { NO_ROOTS, type StoredRoots } from "../requests/roots.ts";
import { planDeleted } from "./deleted-effect.ts";
import { type Effect, itemHandle, type PassStart, planEffect, startOf } from "./effect.ts";
import type { HeldBy } from "./held-rows.ts";
import { objectRoots } from "./object-roots.ts";
import { barredBy, namesAt, rowsOfNamedPeople } from "./people-roots.ts";

/** The part of a request that a plan depends on. A dry run has one without any request. */
export type Order = Pick<
  Request,
  "id" | "kind" | "source" | "approval" | "hasRested" | "damage" | "suspects" | "verify" | "isQuick"
> & {
  readonly roots?: Request["roots"] | StoredRoots;
  readonly results?: Request["results"];
  readonly requestedBy?: Request["requestedBy"];
  readonly isDryRun?: boolean;
};

/** One request's part in a blueprint: its order, the lists that the order pins, and what it would remove. */
export interface Claim {
  readonly order: Order;
  readonly roots: StoredRoots;
  /** The roots that its last pass held back. */
  readonly heldBack: HandleSet | undefined;
  /** The identifiers of the people whom its last pass held back. */
  readonly heldNames: readonly Handle[];
  /** The places of the people whom its earlier passes have finished with. */
  readonly announcedEarlier: ReadonlySet<number>;
  /** What its approver saw. */
  readonly seen: HandleSet;
  readonly damage: readonly Handle[];
  readonly suspects: readonly Handle[];
  effect: Effect;
}

const NO_EFFECT: Omit<Effect, "rule"> = {
  reach: new Map(),
  removed: new Map(),
  people: [],
  absent: [],
  heldBy: () => undefined,
  unfinished: [],
  spared: 0,
};

export async function claimOf(ctx: Context, store: string, order: Order): Promise<Claim> {
  const { roots = NO_ROOTS, approval, damage, suspects, results } = order;
  const { heldBack, people } = results?.at(-1) ?? {};
  const stored = typeof roots === "string" ? await pinnedJson<StoredRoots>(ctx, store, roots) : roots;
  const effects = people ? await pinnedJson<PersonEffect[]>(ctx, store, people) : [];
  return {
    order,
    roots: stored,
    heldNames: effects.flatMap(({ record, aliases }, position) =>
      record === "held" ? [...namesAt(stored, position), ...aliases] : [],
    ),
    announcedEarlier: new Set(
      effects.flatMap(({ record, isHeldOutside }, position) => (record === "held" || isHeldOutside ? [] : position)),
    ),
    heldBack: heldBack && (await pinnedHandles(ctx, store, heldBack.roots)),
    seen: approval?.effect ? await pinnedHandles(ctx, store, approval.effect) : HandleSet.of([]),
    damage: damage ? await pinnedJson<Handle[]>(ctx, store, damage) : [],
    suspects: suspects ? await pinnedJson<Handle[]>(ctx, store, suspects) : [],
    effect: { ...NO_EFFECT, rule: ctx.hooks.planning },
  };
}

/**
 * Where a pass starts. The first starts from the roots. A later one, after a hold's release, starts from what was held
 * back, because an id, a time range or "everything" would now match newer data that nobody approved.
 */
export function startOfPass(inventory: Inventory, { order, roots, heldBack, seen, effect }: Claim): PassStart {
  if (heldBack) {
    const people = rowsOfNamedPeople(inventory, roots, seen);
    // A person who was held back may have been merged with another since.
    const stillHeld = people.filter((rows) => rows.some((row) => heldBack.has(inventory.handle(row))));
    const objects = [...heldBack];
    const withMerged = inventory.people.merges.widen(objects);
    const unreadable = objectRoots(inventory, { ...NO_ROOTS, objects, subjects: roots.subjects });
    return {
      people,
      rows: [...inventory.rowsOf([...withMerged, ...barredBy(inventory, roots)]), ...stillHeld.flat(), ...unreadable],
    };
  }
  const start = startOf(inventory, roots, seen);
  const [first] = order.results ?? [];
  if (!first) return start;
  // A pass of request format 1 did not record what it held back. Use the remaining roots that existed at that pass, or
  // that its approver saw.
  const wasMet = (row: number): boolean =>
    inventory.clockTime(row) <= first.at || seen.has(itemHandle(effect.rule, inventory, row));
  return { ...start, rows: start.rows.filter(wasMet) };
}

export function planClaim(inventory: Inventory, claim: Claim, heldBy: HeldBy): Effect {
  if (claim.roots.cause === "deleted") return planDeleted(claim.effect.rule, inventory, claim.roots, heldBy);
  return planEffect(claim.effect.rule, inventory, claim.roots, heldBy, startOfPass(inventory, claim));
}
