import type { CatalogLeaf } from "../../storage/base/catalog-leaf.ts";
import { type Stretch, sharedIdStart } from "../../storage/base/choose-leaves.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import type { Handles } from "../../storage/journal/handles.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import { earliestEnd, type PeriodEnd, periodEndOf } from "./period.ts";
import { type Policy, type PrefixRule, ruleFinder } from "./policy.ts";

/** When artifacts fall due under a policy's prefix rules. `Infinity` is never. */
export class ArtifactDeadlines {
  readonly #ruleOf: (id: string) => PrefixRule | undefined;
  readonly #endings: ReadonlyMap<PrefixRule | undefined, PeriodEnd>;

  constructor(handles: Handles, policy: Policy) {
    this.#ruleOf = ruleFinder(handles, policy);
    this.#endings = new Map(policy.prefixes.map((rule) => [rule, periodEndOf(rule.period)]));
  }

  ofRow(catalog: Catalog, row: number): number {
    if (this.#endings.size === 0 || catalog.kind(row) !== "revision") return Infinity;
    const id = catalog.name(row);
    if (id.startsWith(RESERVED_PREFIX)) return Infinity;
    return this.#endings.get(this.#ruleOf(id))?.(catalog.clockTime(row)) ?? Infinity;
  }

  /** Loads the artifacts of the base that are due. Gives a time before which none of the others is. */
  async loadDue(around: Neighbourhood, now: number): Promise<number> {
    let next = Infinity;
    const isDue = (dueAt: number): boolean => {
      if (dueAt > now) next = Math.min(next, dueAt);
      return dueAt <= now;
    };
    await around.window.search(
      { estimate: (stretch) => Number(isDue(this.#earliestIn(stretch))) },
      ({ rows }: CatalogLeaf, row) => isDue(this.ofRow(rows, row)),
    );
    return next;
  }

  /** A rule keeps only a hash of its prefix, so one that is longer than what the ids share may match any of them. */
  #earliestIn(stretch: Stretch): number {
    const start = sharedIdStart(stretch);
    if (start === undefined || start.startsWith(RESERVED_PREFIX)) return Infinity;
    const matching = this.#ruleOf(start);
    let earliest = Infinity;
    for (const [rule, ending] of this.#endings) {
      if (rule === matching || (rule && rule.length > start.length))
        earliest = Math.min(earliest, earliestEnd(ending, stretch.span.oldest ?? 0));
    }
    return earliest;
  }
}
