import { collect } from "../../../../lib/client/calls/pages.ts";
import type { Found, SearchQuery } from "../../../../lib/client/methods/searching.ts";
import { check, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { receiptsOf } from "../checks/receipts.ts";
import { nextEffect } from "../model/effects.ts";
import type { Fact, Forget } from "../model/facts.ts";
import { escaped, hitsOf, identifiersFoundBy, rebuildableOf } from "../model/search.ts";
import { IDENTIFIERS, spell } from "../spellings.ts";
import type { Operation, Story } from "../story.ts";
import { file } from "./forgetting.ts";
import { saveFact, someSources } from "./saving.ts";

const keyOf = ({ world }: Story, { digest }: Fact): string => world.handles("object", digest);

function checkHits(story: Story, { hits, unread }: Found, expected: Map<Fact, string[]>, forget?: Forget): void {
  story.world.count("compared: search");
  const reach = forget && nextEffect(story.model, forget).reach;
  const said = hits
    .filter(({ name }) => !name?.startsWith("forgetgate/"))
    .map(({ key, name, places, reached }) => `${key} ${name} ${places} ${reached}`);
  const known = [...expected]
    .filter(([fact]) => fact.state === "live")
    .map(
      ([fact, places]) => `${keyOf(story, fact)} ${fact.deleted ? undefined : fact.name} ${places} ${reach?.has(fact)}`,
    );
  const damaged = unread.filter(({ cause }) => cause === "damaged");
  checkSays("a search", { hits: said.sort(), damaged }, { hits: known.sort(), damaged: [] });
}

/** Gives its id, unless faults have made it fail. */
async function search(story: Story, { texts = [], subjects }: SearchQuery): Promise<string | undefined> {
  const { client, world } = story;
  const [term, disturbances] = [world.canary("term"), world.disturbances];
  const { id } = await client.call("find", { store: STORE, texts: [...texts, term], subjects });
  await story.settle();
  const { status } = world.requests.get(id);
  if (status === "failed" && world.disturbances > disturbances) return undefined;
  check(status === "complete", "Never stuck", `the search ${id} is ${status}`);
  world.checkGone([term]);
  return id;
}

/** What is left of a lost record is not modelled. */
const hasNoStubs = ({ model }: Story): boolean => model.live(({ damage }) => damage).length === 0;

export const searching: Record<string, Operation> = {
  paste: {
    weight: 3,
    run(story) {
      const { world } = story;
      const text = `${world.canary("payload")}. ${escaped(story.pick(IDENTIFIERS))}${story.oneIn(4) ? " ".repeat(300) : ""}`;
      return saveFact(story, { name: world.canary("id"), text, needs: someSources(story) });
    },
  },

  findText: {
    weight: 1.5,
    when: hasNoStubs,
    async run(story) {
      const { model } = story;
      const canaries = model.facts.flatMap(
        ({ name, text }) => `${name} ${text}`.match(/(id|payload|reason|stream)-\d+;/g) ?? [],
      );
      const text = story.pick(["payload-", ...canaries]);
      const expected = hitsOf(model, [text]);
      const id = await search(story, { texts: [text.toUpperCase()] });
      if (id) checkHits(story, await story.store.found(id), expected);
    },
  },

  searchAndErase: {
    weight: 1.5,
    when: hasNoStubs,
    async run(story) {
      const { model, store } = story;
      const who = story.pick(IDENTIFIERS);
      const texts = story.oneIn(3) ? ["stream-0;"] : [];
      const expected = hitsOf(model, [...texts, ...identifiersFoundBy(model, who).map(escaped)]);
      const id = await search(story, { texts, subjects: [spell(story, who)] });
      if (!id) return;
      const added: Fact[] = [];
      const names = (fact: Fact) =>
        added.some((hit) => hit === fact || (hit.kind === "decision" && hit.name === fact.name));
      const addHits = async (forget: Forget) => {
        checkHits(story, await store.found(forget.id), expected, forget);
        added.push(...[...expected.keys()].filter(({ state }) => state === "live" && story.oneIn(2)));
        if (added.length > 0)
          await store.includeHits(
            forget.id,
            added.map((hit) => keyOf(story, hit)),
          );
      };
      const forget = await file(
        story,
        { subject: who },
        { names, people: [who], isByName: true },
        { search: id, beforeLook: addHits },
      );
      await story.settle();
      if (story.statusOf(forget) !== "complete") return;
      const { left } = (await receiptsOf(story, forget.id)).at(-1).search;
      const stored = [...expected.keys()].filter(({ state }) => state === "live").length;
      check(left >= stored, "Honest", `the receipt of ${forget.id} leaves ${left} hits, and ${stored} are stored`);
    },
  },

  listRebuildable: {
    weight: 1.5,
    when: ({ model }) => model.forgets.some(({ passes }) => passes.length > 0),
    async run(story) {
      const { model, store, world } = story;
      for (const forget of model.forgets.filter(({ passes }) => passes.length > 0)) {
        const items = await collect(store.rebuildable(forget.id, { pageSize: story.pick([1, 100]) }));
        const said = items.map(
          ({ key, inputs }) => `${key}: ${inputs.map((each) => `${each.revision}@${each.generation}`)}`,
        );
        const known = rebuildableOf(forget).map(
          ([fact, inputs]) => `${keyOf(story, fact)}: ${inputs.map(({ digest }) => `${digest}@${model.generation}`)}`,
        );
        for (const _ of known) world.count("compared: rebuildable artifact");
        checkSays(`what ${forget.id} leaves to rebuild`, { items: said.sort() }, { items: known.sort() });
      }
    },
  },
};
