import { check } from "../../violation.ts";
import { effectOf, heldAmong, heldBackBy, nextEffect } from "../model/effects.ts";
import type { Forget, Hold } from "../model/facts.ts";
import type { Model } from "../model/model.ts";
import type { Story } from "../story.ts";

/** The model as it would be under other holds. */
const under = (model: Model, holds: Hold[]): Model =>
  new Proxy(model, {
    get(target, name) {
      const value = name === "holds" ? holds : target[name];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });

/** What a hold keeps of lost or damaged data has tests of its own. */
const isSound = (model: Model): boolean =>
  !model.isDamaged && !model.hasLoss && model.facts.every(({ state, damage }) => state !== "missing" && !damage);

/** A person's holds are all those that keep something which their erasure would reach. */
export async function checkHoldsKeeping({ model, store }: Story, who: string): Promise<void> {
  if (!isSound(model)) return;
  const { reach } = effectOf(model, { names: () => false, people: [who] });
  const keepsSome = (hold: Hold) => [...heldAmong(under(model, [hold]), model.live())].some((fact) => reach.has(fact));
  const expected = model.holds.filter(keepsSome).map(({ id }) => id);
  const listed = (await store.holds({ keeping: who })).map(({ id }) => id);
  check(`${listed}` === `${expected}`, "Honest", `${who} is kept by [${expected}], and the store lists [${listed}]`);
}

/** Before a release, the store names each held request that the release frees, and no other. */
export async function checkRelease(story: Story, hold: Hold): Promise<void> {
  const { model, store } = story;
  if (!isSound(model)) return;
  const named = new Set((await store.previewRelease(hold.id)).map(({ request }) => request));
  const others = model.holds.filter((each) => each !== hold);
  const heldOf = (forget: Forget, holds: Hold[]): number => {
    const effect = nextEffect(under(model, holds), forget);
    return heldBackBy(effect).length + (effect.heldOutside?.length ?? 0);
  };
  for (const forget of story.forgetsThatAre("held")) {
    const isFreed = heldOf(forget, others) < heldOf(forget, model.holds);
    check(isFreed || !named.has(forget.id), "Honest", `the release is said to free ${forget.id}, and does not`);
    // A request does not resume for a hold that keeps only what was saved after its last pass.
    const [before, after] = [model.holds, others].map((holds) => nextEffect(under(model, holds), forget).removed);
    const resumes = heldBackBy(forget.passes.at(-1).effect).some((fact) => after.has(fact) && !before.has(fact));
    check(named.has(forget.id) || !resumes, "Honest", `the release frees ${forget.id}, and does not say so`);
  }
}
