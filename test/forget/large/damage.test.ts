import { describe, expect, it } from "vitest";
import { check } from "../../../lib/features/health/check.ts";
import { listAbout } from "../../../lib/features/people/holdings.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { readMany } from "../../../lib/store/reads/read.ts";
import { BASE_KINDS, keyMatches } from "../../support/object-kinds.ts";
import { largeStore, personOf } from "./large-store.ts";

const HARMS = {
  missing: () => undefined,
  "cut short": (body: Buffer) => body.subarray(0, body.length >> 1),
  // Often enough to reach each record of a pack, and each block of an index.
  changed: (body: Buffer) => Buffer.from(body.map((byte, index) => (index % 50 === 0 ? byte ^ 1 : byte))),
};

/** Two runs with large payloads, a tail, and a backup of it all. */
async function backedUpStore() {
  const store = await largeStore();
  const { content, saveNotes, age, backUp, saved, traces } = store;
  await saveNotes([1, 3], (id) => id.padEnd(900, "#"));
  await saveNotes([...Array(24).keys()].map((note) => note % 8));
  await store.cleanUp();
  await age(4, 1);
  await saveNotes([2, 3]);
  await backUp();
  expect(await store.runs()).toHaveLength(2);
  return {
    ...store,
    keysOf: (kind: string) => [...content.objects.keys()].filter((key) => keyMatches(key, kind)).sort(),
    harm(keys: string[], how: string) {
      for (const key of keys) {
        const body = HARMS[how](content.objects.get(key));
        if (body) content.objects.set(key, body);
        else content.objects.delete(key);
      }
      store.dropCaches();
    },
    tracesOf: (who: number) =>
      saved.flatMap(({ person, id, payload }) => (person === who ? [id, payload] : [])).flatMap(traces),
  };
}

async function effectOf(ctx, roots) {
  const { effect, damaged } = await previewForget(ctx, "s", roots);
  if (damaged.length > 0) throw Object.assign(new Error("The preview reports damage."), { code: "damaged" });
  return effect;
}

describe.each(BASE_KINDS)("a damaged %s in a large store", (kind) => {
  it("gives each read and plan the right answer or a named error", async () => {
    const { ctx, content, saved, keysOf, harm } = await backedUpStore();
    const questions = [
      ...[1, 3, 6].map((who) => {
        const references = saved.flatMap(({ person, reference }) => (person === who ? reference : []));
        return (cold) => readMany(cold, "s", references);
      }),
      (cold) => listRevisions(cold, "s"),
      (cold) => listAbout(cold, "s", personOf(3)),
      (cold) => effectOf(cold, { subject: personOf(3) }),
      (cold) => effectOf(cold, { ids: [saved[5].id] }),
    ];
    const answers = await Promise.all(questions.map((ask) => ask({ ...ctx })));
    const intact = content.snapshot();
    let refusals = 0;
    for (const key of keysOf(kind)) {
      for (const how of Object.keys(HARMS)) {
        content.restore(intact);
        harm([key], how);
        const cold = { ...ctx };
        for (const [index, ask] of questions.entries()) {
          await ask(cold).then(
            (answer) => expect(JSON.stringify(answer), `${key} ${how}`).toBe(JSON.stringify(answers[index])),
            (error) => {
              refusals++;
              expect(error.code, error.stack).toBe("damaged");
            },
          );
        }
      }
    }
    // An index says nothing that the catalog does not.
    expect(refusals > 0).toBe(kind !== "index");
  });

  it.each(Object.keys(HARMS))("is mended by a restore when it is %s", async (how) => {
    const { ctx, keysOf, harm, restore, expectWhole, expectNoStrays } = await backedUpStore();
    const [key] = keysOf(kind);
    const intact = await ctx.content.get(key);
    harm([key], how);
    expect((await check(ctx, "s", { deep: true })).damaged).toBeGreaterThan(0);

    await restore();

    expect([undefined, intact]).toContainEqual(await ctx.content.get(key));
    await expectWhole();
    await expectNoStrays();
  });

  it("lets a Forget finish with no trace, or blocks it until a restore, and costs no survivor", async () => {
    const count = (await backedUpStore()).keysOf(kind).length;
    for (let place = 0; place < count; place++) {
      const store = await backedUpStore();
      const keys = store.keysOf(kind);
      store.harm([keys[place % keys.length]], place % 2 === 0 ? "changed" : "missing");

      const request = await store.erase(3);

      if (request.status === "complete") expect(store.tracesOf(3)).toEqual([]);
      else {
        expect(request).toMatchObject({ status: "blocked", blocker: { code: "damaged" } });
        expect(await enter(store.ctx, "s")).toMatchObject({ phase: "open", generation: 1 });
      }
      await store.restore();
      expect((await store.erase(3)).status).toBe("complete");
      expect(store.tracesOf(3)).toEqual([]);
      await store.expectWhole();
    }
  });
});

describe.each(Object.keys(HARMS))("an index that is %s", (how) => {
  it.each([
    ["a Forget", ({ erase }) => erase(3)],
    ["a cleanup", ({ cleanUp }) => cleanUp()],
  ])("is built again by %s, with no operator", async (_, replace) => {
    const store = await backedUpStore();
    const keys = store.keysOf("index");
    store.harm(keys, how);

    expect(await replace(store)).toMatchObject({ status: "complete" });

    expect(store.keysOf("index").filter((key) => keys.includes(key))).toEqual([]);
    await store.expectWhole();
    await store.expectNoStrays();
    const { content } = await store.measure(() => effectOf(store.ctx, { subject: personOf(6) }));
    expect(store.keysOf("leaf").filter((key) => !content.touched.has(key))).not.toEqual([]);
  });
});
