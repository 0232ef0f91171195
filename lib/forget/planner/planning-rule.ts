import type { Context } from "../../kernel/ports/context.ts";
import type { Graph, Reach } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { StoredRoots } from "../requests/roots.ts";
import type { HeldBy } from "./held-rows.ts";

/** What a rule adds to the legal holds of one plan. */
export interface RuleHolds {
  /** The legal holds and the rule's own, together. */
  readonly heldBy: HeldBy;
  /** The units that stay until they are finished. `anyFinished` says when to plan again. */
  readonly unfinished: readonly string[];
}

/**
 * How a feature changes what a Forget removes. It can spare rows, hold them for a while, and group them into a *unit*,
 * which is previewed, approved and removed as a whole. The personal part of a signed document is such a unit.
 */
export interface PlanningRule {
  /** The rows from which a Forget of `rows` really starts, and how many of `rows` are spared. */
  screenRoots(graph: Graph, rows: readonly number[], barred: readonly Handle[]): { seeds: number[]; spared: number };
  /** The opaque id of the unit that a row belongs to, if any. */
  unitOf(graph: Graph, row: number): string | undefined;
  /** The row that stands for a row's unit. A row outside any unit stands for itself. */
  unitRoot(graph: Graph, row: number): number;
  /** The ids of the other revisions that the rule looks at for a unit. A plan that loads part of a store fetches them. */
  idsAround(unit: string): string[];
  addHolds(inventory: Inventory, reach: Reach, legal: HeldBy, roots: StoredRoots): RuleHolds;
  anyFinished(ctx: Context, store: string, units?: readonly string[]): Promise<boolean>;
  /** The rows of a copy that contradict the live store, each with the name of the history that it belongs to. */
  forkedRows(live: Graph, copy: Graph): Map<number, string>;
  /** The row under which a history named by `forkedRows` is reported. */
  rowOfHistory(inventory: Inventory, history: string): number | undefined;
}

declare module "../../kernel/ports/context.ts" {
  interface Hooks {
    readonly planning: PlanningRule;
  }
}
