// What a delete takes, and what may be saved again, as docs/everyday.md tells it.
import { cascade, closure, revisionItem } from "../../items.ts";
import { type Fact, isRevision } from "./facts.ts";
import type { Model } from "./model.ts";

/** Those of these deleted facts that nothing needs, with their attributions. */
export function dispensable(model: Model, deleted: readonly Fact[], held: ReadonlySet<Fact> = new Set()): Set<Fact> {
  const stays = (fact: Fact) => held.has(fact) || !(fact.deleted || fact.role === "attribution");
  const needed = closure([...cascade(model.live(), deleted)].filter(stays));
  return cascade(
    model.live(),
    deleted.filter((fact) => !needed.has(fact)),
  );
}

/** What a bundle holds. Graft refuses a copy that lacks a dependency, so a deleted one stays in. */
export function copiedFacts(model: Model): Fact[] {
  const leftOut = dispensable(
    model,
    model.live(({ deleted }) => deleted),
  );
  return model.live((fact) => !leftOut.has(fact));
}

export const isRemoved = ({ state, deleted }: Fact): boolean => state === "forgotten" || deleted !== undefined;

/** The revision that this content becomes, and the one that it was last, if it has been removed before. */
export function nextLife(
  model: Model,
  { name, text, needs }: Pick<Fact, "name" | "text" | "needs">,
): { fact: Fact; before?: Fact } {
  let before: Fact | undefined;
  for (let life = 0; ; life++) {
    const fact = model.fact(revisionItem(name, text, needs, life));
    if (!isRemoved(fact)) return { fact, before };
    before = fact;
  }
}

/** A delete is in the journal from the next replacement or backup on. Until then it can be lost with the content. */
export function journalDeletes(model: Model): void {
  for (const fact of model.facts) if (fact.deleted) fact.deleted = "journaled";
}

export const mayReturnOnceRemoved = (fact: Fact): boolean => isRevision(fact) && fact.role === "data";
