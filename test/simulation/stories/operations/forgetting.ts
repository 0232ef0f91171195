import type { Roots as GivenRoots } from "../../../../lib/client/methods/requests.ts";
import { referenceOf } from "../../items.ts";
import { check, checkRefused } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { checkPreview } from "../checks/previews.ts";
import { effectOf, heldBackBy, nextEffect, unitOf } from "../model/effects.ts";
import { type Forget, isBookkeeping, isRevision, type Roots } from "../model/facts.ts";
import type { Operation, Story } from "../story.ts";
import { isData, somePrefixOf } from "./saving.ts";

/** The same roots for the product and for the model. */
function someRoots(story: Story): [GivenRoots, Roots] {
  const { model } = story;
  const fact = story.pick(model.live((each) => isData(each) || each.kind === "decision"));
  if (!fact || story.oneIn(6)) return [{ everything: true }, { names: () => true }];
  const byName: Roots = { names: ({ name }) => name === fact.name, isByName: true };
  if (fact.kind === "decision") return [{ streams: [fact.name] }, byName];
  if (story.oneIn(4)) {
    const prefix = somePrefixOf(story, fact.name);
    return [{ prefix }, { names: (each) => isData(each) && each.name.startsWith(prefix) }];
  }
  if (story.oneIn(2)) return [{ ids: [fact.name] }, byName];
  if (!story.oneIn(4)) return [{ revisions: [referenceOf(fact)] }, { names: (each) => each === fact, isByName: true }];
  const before = fact.save.savedAt + 1;
  const names: Roots["names"] = (each, save) => isRevision(each) && !isBookkeeping(each) && save?.savedAt < before;
  return [{ saved: { before } }, { names }];
}

async function look(story: Story, forget: Forget): Promise<void> {
  const explanation = await story.store.explain(forget.id);
  const effect = nextEffect(story.model, forget);
  checkPreview(story, explanation, forget.roots, effect);
  forget.shown = { digest: explanation.effect, effect };
}

/** Approves what was last shown. That must fail if something shown as held would now go. */
async function approve(story: Story, forget: Forget, isFresh: boolean): Promise<void> {
  const { digest, effect } = forget.shown;
  const scope = story.pick(["exact", "cascade"] as const);
  story.note(`${forget.id} is approved: ${scope}`);
  const now = nextEffect(story.model, forget);
  const isFreed = heldBackBy(effect).some((fact) => now.removed.has(fact));
  const before = forget.approval;
  forget.approval = {
    scope,
    shown: new Set([...effect.reach, ...effect.barred].map(unitOf)),
    named: new Set([...effect.named, ...effect.barred]),
  };
  const approving = story.oneIn(3)
    ? story.client
        .call("approveMany", { store: STORE, approvals: [{ id: forget.id, effect: digest }], scope })
        .then(({ items: [item] }) => "error" in item && Promise.reject(item.error))
    : story.store.approve(forget.id, { effect: digest, scope });
  const refusal = await approving.then(
    () => undefined,
    (error) => (error.code === "effect_changed" ? error : Promise.reject(error)),
  );
  check(refusal || !isFreed, "Exact", `${forget.id} was approved with an item shown as held that is not`);
  if (!refusal) return;
  forget.approval = before;
  check(!isFresh, "Never stuck", `${forget.id} refuses the effect that it shows`);
}

interface Searched {
  readonly search?: string;
  /** What its approver does first. */
  beforeLook?(forget: Forget): Promise<void>;
}

/** Previews and files a Forget. Most are approved at once. */
export async function file(
  story: Story,
  given: GivenRoots,
  roots: Roots,
  { search, beforeLook }: Searched = {},
): Promise<Forget> {
  const { model, store, world } = story;
  story.note(JSON.stringify(given));
  checkPreview(story, await store.preview(given), roots, effectOf(model, roots));
  const reason = story.oneIn(2) ? world.canary("grounds") : undefined;
  const ticket = reason && !model.isDamaged ? `DSR-${model.forgets.length}` : undefined;
  const forget: Forget = { roots, filedAt: story.now, reason, ticket, isTicketKept: model.keepsTickets, passes: [] };
  model.forgets.push(forget);
  await story.client.call("forget", {
    store: STORE,
    roots: given as never,
    reason,
    ticket,
    search,
    verify: story.someVerify(),
  });
  await story.settle();
  if (story.statusOf(forget) !== "awaiting") return forget;
  await beforeLook?.(forget);
  await look(story, forget);
  if (!story.oneIn(4)) await approve(story, forget, true);
  return forget;
}

const awaiting = (story: Story): Forget[] => story.forgetsThatAre("awaiting");

export const forgetting: Record<string, Operation> = {
  forget: {
    weight: 2,
    runsDespite: "damage",
    run: (story) => file(story, ...someRoots(story)),
  },

  approve: {
    weight: 2,
    when: (story) => awaiting(story).length > 0,
    async run(story) {
      const forget = story.pick(awaiting(story));
      const isFresh = !forget.shown || story.oneIn(2);
      if (isFresh) await look(story, forget);
      await approve(story, forget, isFresh);
    },
  },

  reject: {
    weight: 1,
    when: (story) => awaiting(story).length > 0,
    async run(story) {
      const forget = story.pick(awaiting(story));
      forget.endedAs = "rejected";
      forget.endReason = "legal-obligation";
      await story.store.reject(forget.id, { reasonCode: "legal-obligation" });
    },
  },

  cancel: {
    weight: 0.3,
    when: (story) => story.forgetsThatAre("awaiting", "held", "disposing").length > 0,
    async run(story) {
      const forget = story.pick(story.forgetsThatAre("awaiting", "held", "disposing"));
      const isTooLate = story.statusOf(forget) === "disposing";
      if (isTooLate) return checkRefused(story.store.cancel(forget.id), "too_late", "Honest", "a late cancellation");
      forget.endedAs = "cancelled";
      await story.store.cancel(forget.id);
    },
  },
};
