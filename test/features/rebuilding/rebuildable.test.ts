import { describe, expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { TINY } from "../../support/installation.ts";
import { connected } from "../transfer/fixtures.ts";

describe.each([
  ["a small store", TINY],
  ["a large store", { ...TINY, wholeReadBytes: 0 }],
])("what can be rebuilt in %s", (_, tuning) => {
  /** Three people's messages, a summary of them all, one of two of them, and a digest of the first summary. */
  async function world() {
    const made = await connected({ tuning });
    const { store } = made;
    await store.saveMany(Array.from({ length: 30 }, (_, item) => ({ id: `other/${item}`, content: `${item}` })));
    const [ann, bob, cy] = await store.saveMany(
      ["ann", "bob", "cy"].map((who) => ({ id: `message/${who}`, content: who, about: [who] })),
    );
    const all = await store.save("summary/of-all", "abc", { dependencies: [cy, ann, bob] });
    await store.save("digest/of-summary", "a", { dependencies: [all] });
    await store.save("shared/with-bob", "ab", { about: ["ann", "bob"] });
    await store.cleanup();
    await store.save("summary/of-two", "ab", { dependencies: [ann, bob] });
    const keys = { all: (await store.get("summary/of-all")).key, two: (await store.get("summary/of-two")).key };
    const inputsOf = async (request, options?) =>
      Object.fromEntries(
        (await collect(store.rebuildable(request, options))).map(({ key, inputs }) => [
          key,
          inputs.map(({ id }) => id),
        ]),
      );
    return { ...made, keys, inputsOf };
  }

  it("gives each removed artifact's key with current references to its surviving inputs, and keeps no removed id", async () => {
    const { store, keys, inputsOf, traces } = await world();

    const request = await store.forget({ subject: "ann" }, { approve: true });

    const expected = { [keys.all]: ["message/cy", "message/bob"], [keys.two]: ["message/bob"] };
    expect(await inputsOf(request)).toEqual(expected);
    expect(await inputsOf(request, { pageSize: 1 })).toEqual(expected);
    for (const id of ["summary/of", "digest/of", "message/ann"]) expect(traces(id)).toEqual([]);
    await store.forget({ ids: ["other/1"] }, { approve: true });
    for await (const { inputs } of store.rebuildable(request)) {
      for (const input of inputs) expect((await store.read(input)).text()).toBe(input.id.slice("message/".length));
    }
  });

  it("leaves out inputs that were forgotten or deleted since, and artifacts that have none left", async () => {
    const { store, keys, inputsOf } = await world();
    const request = await store.forget({ subject: "ann" }, { approve: true });

    await store.forget({ subject: "bob" }, { approve: true });
    expect(await inputsOf(request, { pageSize: 1 })).toEqual({ [keys.all]: ["message/cy"] });
    await store.delete({ ids: ["message/cy"] });
    expect(await inputsOf(request)).toEqual({});
  });

  it("never offers an input that only a hold keeps, and adds each later pass", async () => {
    const { store, keys, inputsOf } = await world();
    const hold = await store.hold({ id: "summary/of-all" });

    const request = await store.forget({ subject: "ann" }, { approve: true });
    expect(await inputsOf(request)).toEqual({ [keys.two]: ["message/bob"] });
    await store.releaseHold(hold);
    await store.waitFor(request, { until: ({ status }) => status === "complete" });

    expect(await inputsOf(request)).toEqual({ [keys.two]: ["message/bob"], [keys.all]: ["message/cy", "message/bob"] });
  });

  it("refuses a request that has removed nothing yet, or is no Forget", async () => {
    const { store, inputsOf } = await world();
    const waiting = await store.forget({ subject: "ann" });

    await expect(inputsOf(waiting)).rejects.toMatchObject({ code: "wrong_status" });
    await expect(inputsOf(await store.cleanup())).rejects.toMatchObject({ code: "wrong_kind" });
    expect(await inputsOf(await store.cancel(waiting))).toEqual({});
  });
});
