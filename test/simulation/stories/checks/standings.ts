import { checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { factsAbout, unattributedOf } from "../model/effects.ts";
import { isRevision } from "../model/facts.ts";
import type { Story } from "../story.ts";
import { digestsOf, revisionsIn } from "./previews.ts";

export async function checkStandings({ model, client, store, world }: Story): Promise<void> {
  for (const who of new Set(model.facts.flatMap((fact) => fact.who ?? []))) {
    world.count("compared: standing");
    const status = model.standing(who);
    checkSays(`the standing of ${who}`, await store.person(who), { status });
    if (status !== "present") continue;
    const { items } = await client.call("listAbout", { store: STORE, who });
    const data = factsAbout(model, who).filter(({ role }) => role !== "subject");
    checkSays(`the data of ${who}`, { items: revisionsIn(items) }, { items: digestsOf(data) });
  }
  const { items } = await client.call("listUnattributed", { store: STORE });
  const loose = model.live((fact) => isRevision(fact) && fact.role === "data" && fact.needs.length === 0);
  checkSays(
    "the list of what is unattributed",
    { items: revisionsIn(items) },
    { items: digestsOf([...loose, ...unattributedOf(model)]) },
  );
}
