import { HOUR } from "../../../../lib/kernel/common/time.ts";
import { imagesRoot } from "../../../../lib/storage/layout.ts";
import { closure, decisionItem, describe, referenceOf, selectionItem } from "../../items.ts";
import { check, checkRefused } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { isRemoved, nextLife } from "../model/deletes.ts";
import { type Fact, isRevision } from "../model/facts.ts";
import { CHATS } from "../model/retention.ts";
import type { Operation, Story } from "../story.ts";

const LARGE = " ".repeat(300);

export const isData = (fact: Fact): boolean => isRevision(fact) && fact.role === "data";

/** The whole id is a canary, and so shows if a prefix is stored. */
export const somePrefixOf = (story: Story, id: string): string => id.slice(0, story.pick([3, -2, -1, id.length]));

/** Up to two things that something new can derive from: data, or a document's personal part. */
export function someSources(story: Story): Fact[] {
  const sources = story.model.shown((fact) => !fact.damage && (isData(fact) || /personal.*0001$/.test(fact.name)));
  const count = sources.length > 0 ? story.pick([0, 0, 1, 1, 2]) : 0;
  return [...new Set(Array.from({ length: count }, () => story.pick(sources)))];
}

/** Some share an id or a payload with another. */
export function someContent(story: Story): { id: string; text: string } {
  const { model, world } = story;
  const data = model.live((fact) => isData(fact) && !fact.damage);
  const fresh = (): string => (story.oneIn(3) ? CHATS : "") + world.canary("id");
  return {
    id: data.length > 0 && story.oneIn(3) ? story.pick(data).name : fresh(),
    text:
      data.length > 0 && story.oneIn(10)
        ? story.pick(data).text
        : `${world.canary("payload")}.${story.oneIn(6) ? LARGE : ""}`,
  };
}

export function saveCall({ client }: Story, id: string, text: string, sources: readonly Fact[], options: object) {
  const items = [{ id, payload: { text }, dependencies: sources.map(referenceOf), ...options }];
  return client.call("save", { store: STORE, items });
}

/** The store must refuse it if one of its sources is gone, and unless the caller insists, if it was forgotten. */
export async function saveFact(
  story: Story,
  content: Pick<Fact, "name" | "text" | "needs">,
  { evenIfForgotten = false } = {},
): Promise<void> {
  const { model, world } = story;
  const { fact, before } = nextLife(model, content);
  story.note(`${describe(fact)} in life ${fact.life} from ${fact.needs.map(describe)}, insisting: ${evenIfForgotten}`);
  const saving = saveCall(story, fact.name, fact.text, fact.needs, { evenIfForgotten });
  const wasForgotten = before?.state === "forgotten" && !before.mayReturn;
  if (fact.needs.some(isRemoved) || (wasForgotten && !evenIfForgotten)) {
    return checkRefused(saving, "forgotten", "Permanent", `a save of ${describe(fact)}`);
  }
  const [{ revision }] = (await saving).references;
  check(revision === fact.digest, "Permanent", `${describe(fact)} was stored under another digest`);
  model.store(fact);
  if (before) world.count(`saves of ${wasForgotten ? "forgotten" : "deleted or expired"} content`);
}

function saveSomething(story: Story): Promise<void> {
  const { id, text } = someContent(story);
  return saveFact(story, { name: id, text, needs: someSources(story) });
}

export const repeatable = ({ model }: Story): Fact[] =>
  model.facts.filter(
    (fact) =>
      isData(fact) && !fact.hasLostEdges && fact.needs.every(({ state, damage }) => state !== "missing" && !damage),
  );

export const saving: Record<string, Operation> = {
  save: {
    weight: 5,
    run: saveSomething,
  },

  saveAgain: {
    weight: 1,
    run: (story) => saveFact(story, story.pick(repeatable(story))),
  },

  decide: {
    weight: 1.5,
    when: ({ model }) => model.shown(isData).length > 0 && !model.live(({ damage }) => damage).length,
    async run(story) {
      const { model, client, world } = story;
      const stream = `stream-${story.pick([0, 1])};`;
      const earlier = model.live(({ name }) => name === stream).sort((a, b) => a.sequence - b.sequence);
      const root = story.pick(model.shown(isData));
      story.note(`${stream} accepts ${describe(root)}`);
      const reason = world.canary("reason");
      const input = { stream, expected: earlier.at(-1)?.digest ?? null, key: reason, actor: "a", reason, purpose: "p" };
      const accepting = client.call("accept", { ...input, store: STORE, roots: [referenceOf(root)] });
      // An import can bring in something that derives from a deleted item, which no selection may include.
      if ([...closure([root])].some(({ deleted }) => deleted)) {
        return checkRefused(accepting, "forgotten", "Permanent", `a selection of ${describe(root)}`);
      }
      await accepting;
      const selection = model.fact(selectionItem(root));
      const sequence = earlier.length + 1;
      const decision = decisionItem(input, sequence, selection, [selection, ...earlier.slice(-1)]);
      model.store(selection, model.fact({ ...decision, sequence }));
    },
  },

  cleanUp: {
    weight: 0.5,
    run(story) {
      const verify = story.someVerify();
      // The client waits for the deletion pass too, which cannot end while a destination is down.
      if (story.model.destinations.every(({ receiver }) => !receiver.isDown)) return story.store.cleanup({ verify });
      return story.client.call("cleanup", { store: STORE, verify });
    },
  },

  /** The schedule packs a write within the hour, unless a fault or a lost table has left it to the daily pass. */
  saveAndWait: {
    weight: 0.3,
    async run(story) {
      const { model, world } = story;
      await saveSomething(story);
      const { name } = world.head.image;
      await story.tickAfter(HOUR);
      const isExcused = world.disturbances > 0 || model.hasLostTables;
      const waiting = world.storage.content.keysBelow(`${imagesRoot(STORE)}${name}/tail/`);
      check(isExcused || waiting.length === 0, "Never stuck", `${waiting[0]} is not packed after an hour`);
    },
  },

  setVerify: {
    weight: 0.3,
    run: ({ store, world }) => store.configure({ verify: world.head.verify === "all" ? "written" : "all" }),
  },
};
