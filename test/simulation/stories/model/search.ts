// What a search finds and what can be rebuilt, as docs/search.md and rebuilding.md tell it.
import { type Fact, type Forget, isRevision } from "./facts.ts";
import type { Model } from "./model.ts";
import { recordsOf } from "./people.ts";

/** How a story pastes an identifier. Written plainly, it would look as if the product had stored it. */
export const escaped = (who: string): string => Buffer.from(who.toUpperCase()).toString("hex").replace(/../g, "%$&");

/** Those of an identifier's person too, but for any that is no word, address or phone number. */
export function identifiersFoundBy(model: Model, who: string): string[] {
  const records = recordsOf(model.live(), model.records(who)).filter(({ isUnaliased }) => !isUnaliased);
  return [who, ...records.map((record) => record.who).filter((alias) => !alias.includes(";"))];
}

/** Where each artifact and decision holds one of the texts. The product's own pieces are not modelled. */
export function hitsOf(model: Model, texts: readonly string[]): Map<Fact, string[]> {
  const holds = (text: string) => texts.some((wanted) => text.includes(wanted));
  const placesOf = ({ kind, name, text, sequence }: Fact) =>
    kind === "decision"
      ? [holds(name) && sequence === 1 && "stream", holds(text) && "decision"]
      : [holds(name) && "id", holds(text) && "payload"];
  const searched = model.live(({ role, kind }) => role === "data" && kind !== "selection");
  const hits = searched.map((fact) => [fact, placesOf(fact).filter(Boolean)] as [Fact, string[]]);
  return new Map(hits.filter(([, places]) => places.length > 0));
}

/** Each artifact that a Forget removed, with those of its inputs that it did not reach and that can be read now. */
export function rebuildableOf({ passes, roots }: Forget): [Fact, Fact[]][] {
  const isData = (fact: Fact) => isRevision(fact) && fact.role === "data";
  const isReadable = (fact: Fact) => isData(fact) && fact.state === "live" && !fact.deleted && !fact.damage;
  return (roots.isDeletion ? [] : passes)
    .flatMap(({ effect: { removed, reach } }) =>
      [...removed]
        .filter((fact) => isData(fact) && !fact.hasLostEdges)
        .map((fact): [Fact, Fact[]] => [fact, fact.needs.filter((need) => !reach.has(need) && isReadable(need))]),
    )
    .filter(([, inputs]) => inputs.length > 0);
}
