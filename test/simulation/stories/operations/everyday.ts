import { cascade, describe, referenceOf } from "../../items.ts";
import { check, checkRefused, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { checkPurged, waitForPass } from "../checks/deletes.ts";
import { nextLife } from "../model/deletes.ts";
import { heldAmong } from "../model/effects.ts";
import type { Fact } from "../model/facts.ts";
import type { Operation, Story } from "../story.ts";
import { file } from "./forgetting.ts";
import { isData, repeatable, saveFact, someContent, somePrefixOf } from "./saving.ts";

/** Why a delete of `roots` must be refused, if it must. `reach` is all that it would take. */
function refusalOf({ model }: Story, roots: Fact[], reach: Fact[], cascades: boolean): string | undefined {
  const held = heldAmong(model, model.live());
  const data = reach.filter(({ role }) => role !== "attribution");
  if (data.some((fact) => fact.kind === "decision" || fact.role !== "data" || held.has(fact))) return "needs_request";
  return !cascades && data.length > roots.length ? "has_dependents" : undefined;
}

async function deleteSomething(story: Story): Promise<void> {
  const { model, client, world } = story;
  const { name } = story.pick(story.oneIn(8) ? model.facts.filter(isData) : model.shown(isData));
  const prefix = story.oneIn(4) ? somePrefixOf(story, name) : undefined;
  const input = { store: STORE, ...(prefix ? { prefix } : { ids: [name] }), cascade: !story.oneIn(3) };
  const roots = model.shown((fact) => isData(fact) && (prefix ? fact.name.startsWith(prefix) : fact.name === name));
  const reach = [...cascade(model.live(), roots)].filter(({ deleted }) => !deleted);
  story.note(`${JSON.stringify(input)} reaches ${reach.map(describe)}`);
  const options = { idempotencyKey: world.canary("call") };
  const send = () => client.call("deleteItems", input, options);
  const refusal = refusalOf(story, roots, reach, input.cascade);
  if (refusal) return checkRefused(send(), refusal, "Exact", "a delete");
  // The model goes first, because a long tail starts the pass before the call returns.
  for (const fact of reach) fact.deleted = "marked";
  const answer = { deleted: reach.filter(isData).length };
  checkSays("a delete", await send(), answer);
  story.repeats.push({ sentAt: story.now, send, answer });
  if (reach.length > roots.length) world.count("deletes that cascade");
}

const removedContent = (story: Story): Fact[] =>
  repeatable(story).filter(({ state, deleted }) => deleted || state === "forgotten");

/** A key is honoured for a day, and only while the tables last. */
const openRepeats = ({ repeats, now, model }: Story) =>
  model.hasLostTables ? [] : repeats.filter(({ sentAt }) => now - sentAt < 20 * 3_600_000);

const purged = ({ model }: Story): Fact[] => model.facts.filter(({ mayReturn }) => mayReturn);

export const everyday: Record<string, Operation> = {
  delete: {
    weight: 6,
    when: ({ model }) => model.shown(isData).length > 0,
    run: deleteSomething,
  },

  saveRemoved: {
    weight: 3,
    when: (story) => removedContent(story).length > 0,
    run: (story) => saveFact(story, story.pick(removedContent(story)), { evenIfForgotten: story.oneIn(3) }),
  },

  /** The condition is the id's value, an older revision, or that it has none. */
  saveIfLatest: {
    weight: 2,
    async run(story) {
      const { model, client, world } = story;
      const id = story.oneIn(4) ? someContent(story).id : story.pick(model.facts.filter(isData)).name;
      const value = model.latest(id);
      const expected = story.oneIn(4)
        ? story.pick([undefined, ...model.facts.filter(({ name }) => name === id)])
        : value;
      const text = `${world.canary("payload")}.`;
      story.note(`${id} if its value is ${expected && describe(expected)}`);
      const items = [{ id, payload: { text }, ifLatest: expected ? referenceOf(expected) : null }];
      const options = { idempotencyKey: world.canary("call") };
      const saving = client.call("save", { store: STORE, items }, options);
      if (expected !== value) return checkRefused(saving, "not_latest", "Exact", "a save on a false condition");
      const { fact } = nextLife(model, { name: id, text, needs: [] });
      const [{ revision }] = (await saving).references;
      check(revision === fact.digest, "Exact", `${describe(fact)} was stored under another digest`);
      model.store(fact);
    },
  },

  /** It gives the first answer, and the checks that follow find the store unchanged. */
  repeatDelete: {
    weight: 1,
    when: (story) => openRepeats(story).length > 0,
    async run(story) {
      const { send, answer } = story.pick(openRepeats(story));
      checkSays("a late repeat of a delete", await send(), answer);
    },
  },

  purge: {
    weight: 2,
    when: ({ model }) => model.facts.some(({ deleted }) => deleted),
    async run(story) {
      if (story.oneIn(2)) return waitForPass(story);
      await story.client.call("cleanup", { store: STORE });
      await story.settle();
      checkPurged(story, "a cleanup");
    },
  },

  /** From then on, its content is refused as any forgotten content is. */
  forgetWhatWasRemoved: {
    weight: 1.5,
    when: (story) => purged(story).length > 0,
    run(story) {
      const fact = story.pick(purged(story));
      if (story.oneIn(2))
        return file(story, { ids: [fact.name] }, { names: ({ name }) => name === fact.name, isByName: true });
      return file(story, { revisions: [referenceOf(fact)] }, { names: (each) => each === fact, isByName: true });
    },
  },
};
