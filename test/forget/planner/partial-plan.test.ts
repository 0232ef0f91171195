import fc from "fast-check";
import { expect, it } from "vitest";
import { createDocument } from "../../../lib/features/evidence/events.ts";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { attribute } from "../../../lib/features/people/attribute.ts";
import { mergePeople } from "../../../lib/features/people/change-people.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { Blueprint } from "../../../lib/forget/planner/blueprint.ts";
import type { Order } from "../../../lib/forget/planner/claim.ts";
import { previewOf, resultOf } from "../../../lib/forget/planner/pass-result.ts";
import { rowsUnderPrefixes } from "../../../lib/forget/planner/prefix-roots.ts";
import { resolveRoots } from "../../../lib/forget/planner/resolve-roots.ts";
import type { Roots } from "../../../lib/forget/requests/roots.ts";
import { ignoring } from "../../../lib/kernel/errors/errors.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { handlesFor } from "../../../lib/storage/journal/handles.ts";
import { subjectIdOf } from "../../../lib/store/person-records/record.ts";
import { explanationSummary, planSummary } from "./plan-summary.ts";
import { operations, RandomStore, STORE } from "./random-store.ts";

const STORES = Number(process.env.FORGETGATE_PLAN_STORES ?? 16);
const SEED = Number(process.env.FORGETGATE_PLAN_SEED ?? 1);
const PLANS_PER_STORE = 10;
const REPLACEMENTS = ["forget", "backUp", "release"] as const;

const histories = fc.record({
  seed: fc.noShrink(fc.nat()),
  rounds: fc.array(fc.tuple(operations(6, 20), fc.constantFrom("forget", "forget", "cleanup")), {
    minLength: 2,
    maxLength: 4,
  }),
  tail: operations(0, 10),
  lost: fc.oneof({ weight: 5, arbitrary: fc.constant([]) }, { weight: 1, arbitrary: operations(2, 6, REPLACEMENTS) }),
  late: operations(2, 8, [...REPLACEMENTS, "holdId", "holdPerson"]),
  later: operations(1, 6),
});

/** Compares plans from part of a store with those from all of it, and notes which corners they reach. */
class Comparison {
  readonly #store: RandomStore;
  readonly #met: Record<string, number>;
  /** Each has a cache of its own. */
  readonly #large: Context;
  readonly #small: Context;

  constructor(store: RandomStore, met: Record<string, number>) {
    this.#store = store;
    this.#met = met;
    this.#large = { ...store.ctx };
    this.#small = { ...store.ctx, tuning: { ...store.ctx.tuning, wholeReadBytes: Infinity } };
  }

  /** Nothing if the store does not know a root. */
  async orderFor(given: Roots): Promise<Order | undefined> {
    const store = this.#store;
    const roots = await resolveRoots(this.#large, STORE, given).catch(ignoring("unknown_root"));
    const asSweep = {
      sparesDocuments: true,
      reasons: Object.fromEntries(store.some(store.documents, 1).map((id) => [id, "other"])),
    };
    // The id that gives a prefix's text can go before the request runs.
    const prefixes = roots?.prefixes?.map((prefix) => (store.oneIn(2) ? { ...prefix, example: undefined } : prefix));
    const stored = { ...roots, prefixes, ...(store.oneIn(6) && asSweep) };
    return roots && { id: store.fresh("request"), kind: "forget", roots: stored };
  }

  async checkExplanation(roots: Roots): Promise<void> {
    const explained = (ctx: Context) => previewForget(ctx, STORE, roots).then(explanationSummary);
    expect(await explained(this.#large), JSON.stringify(roots)).toEqual(await explained(this.#small));
  }

  /** Loads a plan, unless it is given one that has caught up. */
  async checkPlan(orders: readonly Order[], caughtUp?: Blueprint): Promise<Blueprint> {
    const head = await enter(this.#large, STORE);
    const part = caughtUp ?? (await Blueprint.load(this.#large, head, orders, { toBuild: this.#store.oneIn(4) }));
    const whole = await Blueprint.load(this.#large, head, orders, { whole: true });
    expect(part.base, "the base that a sound store's next image changes").toBeDefined();
    const summary = await planSummary(this.#large, part);
    expect(summary).toEqual(await planSummary(this.#large, whole));
    if (part.around && part.inventory.length < whole.inventory.length) this.#noteCorners(part, summary.claims);
    const isForBackup = !part.around && head.backups.length > 0 && !part.claims.some(({ roots }) => roots.everything);
    this.#note({ "a backup that has more than the store": isForBackup });
    return part;
  }

  /** The same request once it has been approved as it was shown and, if anything was held, has made a pass. */
  async approved(blueprint: Blueprint, place: number): Promise<Order> {
    const claim = blueprint.claims[place];
    const { effect, counts } = await previewOf(this.#large, blueprint, claim);
    const approval = { by: "approver", at: 0, scope: this.#store.pick(["exact", "cascade"] as const), effect };
    const results = counts.held > 0 ? [await resultOf(this.#large, blueprint, claim, blueprint.head.generation)] : [];
    return { ...claim.order, approval, results, hasRested: this.#store.oneIn(3) };
  }

  async catchUp(blueprint: Blueprint): Promise<void> {
    const reachOf = () => blueprint.claims.reduce((total, { effect }) => total + effect.reach.size, 0);
    const before = reachOf();
    await blueprint.catchUp(this.#large, await enter(this.#large, STORE));
    this.#note({ "a late write that widens the reach": blueprint.around && reachOf() > before });
  }

  #note(corners: Record<string, unknown>): void {
    for (const [corner, isMet] of Object.entries(corners))
      this.#met[corner] = (this.#met[corner] ?? 0) + (isMet ? 1 : 0);
  }

  #noteCorners({ inventory, claims, holds, head }: Blueprint, summaries): void {
    for (const [place, { effect, heldBack, roots }] of claims.entries()) {
      const { counts, people = [], evidence, unfinished, keptLargePayloads, barred } = summaries[place];
      const reached = [...effect.reach.keys()];
      const scopes = reached.map((row) => holds.find(({ id }) => id === effect.heldBy(row))?.scope);
      const runs = new Set(reached.map((row) => inventory.runOf(row) ?? "tail"));
      const underPrefix = rowsUnderPrefixes(inventory, roots.prefixes);
      const corners = {
        "a reach through two runs and the tail": runs.size > 2 && runs.has("tail"),
        "a row that was saved again": reached.some((row) => inventory.retimed.has(row)),
        "a prefix with ids in three runs, or two and the tail":
          new Set(underPrefix.map((row) => inventory.runOf(row))).size > 2,
        "a prefix without its example": underPrefix.length > 0 && roots.prefixes.every(({ example }) => !example),
        "a stream": counts.streams > 0,
        "a shared payload": counts.sharedPayloads > 0,
        "a shared large payload": keptLargePayloads.length > 0,
        "a sibling": counts.siblings > 0,
        "a merged person": people.some(({ records }) => records.length > 1),
        "an identifier that has passed on": reached.some((row) =>
          inventory.people.unaliases.has(inventory.handle(row)),
        ),
        "someone erased before": people.some(({ wasErased }) => wasErased),
        "someone absent": barred.length > 0,
        "an attribution": reached.some((row) => inventory.name(row).includes("/attribution/")),
        "a redaction": evidence?.redacts > 0,
        "spared evidence": evidence?.spared > 0,
        "an unfinished document": unfinished.length > 0,
        "a hold on an id": scopes.includes("id"),
        "a hold on a person": scopes.includes("subject"),
        "a hold on the store": scopes.includes("store"),
        "a hold and a backup": holds.length > 0 && head.backups.length > 0,
        "a later pass that removes something": heldBack && effect.removed.size > 0,
        "claims that overlap": claims
          .slice(0, place)
          .some((other) => reached.some((row) => other.effect.reach.has(row))),
      };
      this.#note(corners);
    }
  }
}

it("plans from part of a store what it would plan from all of it", { timeout: 10_000 * STORES }, async () => {
  const met: Record<string, number> = {};
  const property = fc.asyncProperty(histories, async ({ seed, rounds, tail, lost, late, later }) => {
    const store = await RandomStore.open(seed);
    for (const [names, how] of rounds) {
      await store.perform(names);
      await store.pack(how as "forget" | "cleanup");
    }
    await store.perform(seed % 5 === 0 ? [...tail, "holdStore"] : tail);
    if (lost.length > 0) await store.loseAfter(lost);

    const comparison = new Comparison(store, met);
    const plans: { blueprint: Blueprint; approved: Order[] }[] = [];
    for (let count = 0; count < PLANS_PER_STORE; count++) {
      const orders: Order[] = [];
      for (const roots of Array.from({ length: store.pick([1, 1, 1, 2, 3]) }, () => store.someRoots())) {
        const order = await comparison.orderFor(roots);
        if (order && orders.push(order) === 1) await comparison.checkExplanation(roots);
      }
      const blueprint = await comparison.checkPlan(orders);
      const approved: Order[] = [];
      for (const place of orders.keys()) approved.push(await comparison.approved(blueprint, place));
      plans.push({ blueprint, approved });
    }
    if (lost.length > 0) return;

    const { image } = await enter(store.ctx, STORE);
    await store.perform(late);
    // A late write can let a request go on that was waiting, and a plan does not outlive its image.
    if ((await enter(store.ctx, STORE)).image.name === image.name) {
      for (const { blueprint } of plans) {
        await comparison.catchUp(blueprint);
        await comparison.checkPlan(
          blueprint.claims.map(({ order }) => order),
          blueprint,
        );
      }
    }
    await store.perform([...later, "release"]);
    for (const { approved } of plans) await comparison.checkPlan(approved);
  });
  await fc.assert(property, { seed: SEED, numRuns: STORES, unbiased: true, endOnFailure: true });
  expect(met["a stream"]).toBeGreaterThan(0);
  expect(
    Object.keys(met).filter((corner) => met[corner] === 0),
    "the corners that no plan reached",
  ).toEqual([]);
});

it("holds an alias with the person whom an unfinished document needs", async () => {
  const store = await RandomStore.open(1);
  const { ctx } = store;
  await addAliases(ctx, STORE, "ann", ["alias"]);
  await store.save({ id: "draft", payload: "draft", about: ["ann"] });
  const [{ id, revision }] = store.revisions.slice(-1);
  const signers = [{ name: "n", address: "a", subject: "bob" }];
  const input = { title: "t", text: "t", signers, dependencies: [{ id, revision }] };
  const { personal } = await createDocument(ctx, STORE, input, "application");
  await store.pack("cleanup");

  const alias = subjectIdOf(await handlesFor(ctx, STORE), "alias");
  const { counts } = await previewForget(ctx, STORE, { ids: [alias, personal.reference.id] });
  expect(counts).toMatchObject({ revisions: 0, held: 2 });
});

it("sees no damage when a merge and an attribution lead to the same person at once", async () => {
  const store = await RandomStore.open(1);
  const { ctx } = store;
  await addAliases(ctx, STORE, "ann", []);
  await store.pack("cleanup");
  await store.save({ id: "note", payload: "note" });
  const [{ id, revision }] = store.revisions.slice(-1);
  await attribute(ctx, STORE, { id, revision }, ["ann"]);
  // A new person lies in the tail, so their merge is met together with the attribution.
  await addAliases(ctx, STORE, "cy", []);
  await mergePeople(ctx, STORE, "ann", "cy", "application");

  const blueprint = await Blueprint.load(ctx, await enter(ctx, STORE), [{ id: "", kind: "cleanup" }]);
  expect(blueprint.around).toBeDefined();
});
