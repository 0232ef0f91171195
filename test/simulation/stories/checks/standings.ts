import { cascade } from "../../items.ts";
import { checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { unattributedOf } from "../model/effects.ts";
import { isRevision } from "../model/facts.ts";
import { dataAbout } from "../model/people.ts";
import { spell } from "../spellings.ts";
import type { Story } from "../story.ts";
import { digestsOf, revisionsIn } from "./previews.ts";

export async function checkStandings(story: Story): Promise<void> {
  const { model, client, store, world } = story;
  for (const who of new Set(model.facts.flatMap((fact) => fact.who ?? []))) {
    world.count("compared: standing");
    const status = model.standing(who);
    checkSays(`the standing of ${who}`, await store.person(spell(story, who)), { status });
    const { items } = await client.call("listAbout", { store: STORE, who: spell(story, who) });
    const data = dataAbout(model, who).filter(({ deleted }) => !deleted);
    checkSays(`the data of ${who}`, { items: revisionsIn(items) }, { items: digestsOf(data) });
  }
  const { items } = await client.call("listUnattributed", { store: STORE });
  const owned = cascade(
    model.live(),
    model.live(({ who }) => who),
  );
  const loose = model.live((fact) => isRevision(fact) && fact.role === "data" && !owned.has(fact));
  checkSays(
    "the list of what is unattributed",
    { items: revisionsIn(items) },
    { items: digestsOf(new Set([...loose, ...unattributedOf(model)].filter(({ deleted }) => !deleted))) },
  );
}
