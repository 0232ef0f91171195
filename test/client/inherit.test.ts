import { describe, expect, it, vi } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { poolKindOf } from "../../lib/storage/layout.ts";
import { save } from "../../lib/store/saves/save.ts";
import { damageableStore } from "../features/backups/damaged-store.ts";
import { connected } from "../features/transfer/fixtures.ts";
import { largeStore } from "../forget/large/large-store.ts";
import { describeClients } from "../support/clients.ts";
import { TINY } from "../support/installation.ts";

const PEOPLE = { inherit: "people" } as const;
const idsAbout = async (store, who: string) => (await collect<{ id: string }>(store.about(who))).map(({ id }) => id);

describeClients("inheriting people", ({ newStore }) => {
  it.each([10, 2 ** 21])("lets a memory of %i bytes outlive its transcript, but not its person", async (size) => {
    const store = newStore();
    const transcript = await store.save("chat", "I drink tea.", { about: ["ada"] });
    await store.derive("memory", [transcript], () => "t".repeat(size), PEOPLE);

    await store.delete("chat");
    await store.cleanup();
    expect(await idsAbout(store, "ada")).toEqual(["memory"]);

    await store.forget({ subject: "ada" }, { approve: true });
    expect(await store.get("memory")).toBeUndefined();
  });
});

describe.each([
  ["recent writes", Infinity, false],
  ["a small store", Infinity, true],
  ["a large store", 0, true],
])("the people of an input in %s", (_, wholeReadBytes, isPacked) => {
  it.each([0, 1, 5])("are found %i steps away, with attributions, aliases and merges", async (distance) => {
    const { store } = await connected({ tuning: { ...TINY, wholeReadBytes } });
    await store.alias("ada", ["ada@example.org"]);
    for (const who of ["bob", "cy", "di"]) await store.alias(who, [`${who}@example.org`]);
    let input = await store.save("chat", "a", { about: ["ada@example.org"] });
    await store.attribute(input, ["bob"]);
    for (let step = 0; step < distance; step++) input = await store.save(`${step}`, "b", { dependencies: [input] });
    const prices = await store.save("prices", "c");
    if (isPacked) await store.cleanup();
    const memory = await store.save("memory", "d", { peopleFrom: [prices, input] });

    await store.merge("bob", "cy");
    expect(await store.save("memory", "d", { peopleFrom: [input] })).toEqual(memory);
    await store.forget({ ids: ["chat", "prices"] }, { approve: true });

    const about = await Promise.all(["ada", "bob", "cy", "di"].map((who) => idsAbout(store, who)));
    expect(about).toEqual([["memory"], ["memory"], ["memory"], []]);
  });
});

describe("a save that inherits people", () => {
  async function withChat() {
    const world = await connected();
    return { ...world, chat: await world.store.save("chat", "a", { about: ["ada"] }) };
  }

  it("is the revision that naming the person would give", async () => {
    const { store, chat } = await withChat();

    const [inherited] = await store.saveMany([{ id: "memory", content: "b", peopleFrom: [chat] }]);

    expect(inherited).toEqual(await store.save("memory", "b", { about: ["ada"] }));
  });

  it("is refused if it would be about nobody, or names a way of inheriting that does not exist", async () => {
    const { store, chat } = await withChat();
    const prices = await store.save("prices", "b");
    const derive = (inputs, options) => store.derive("memory", inputs, () => "c", options);

    for (const inputs of [[prices], []])
      await expect(derive(inputs, PEOPLE)).rejects.toMatchObject({ code: "no_people" });
    await expect(derive([chat], { inherit: "all" })).rejects.toThrow('inherit can only be "people"');
    await derive([prices], { ...PEOPLE, about: ["bob"] });
    expect(await idsAbout(store, "bob")).toEqual(["memory"]);
  });

  const removals = {
    "its input is deleted": (store) => store.delete("chat"),
    "its input is forgotten": (store) => store.forget({ ids: ["chat"] }, { approve: true }),
    "its person is erased": (store) => store.forget({ subject: "ada" }, { approve: true }),
  };

  it.each(Object.keys(removals))("fails if %s while it is computed", async (removal) => {
    const { store, chat } = await withChat();

    const deriving = store.derive("memory", [chat], () => removals[removal](store).then(() => "b"), PEOPLE);

    await expect(deriving).rejects.toMatchObject({ code: "forgotten" });
    expect(await store.get("memory")).toBeUndefined();
  });

  /** Runs an action just before, or just after, the memory's bytes are written. */
  function aroundWrite(content, when: "before" | "after", action: () => Promise<unknown>) {
    const put = content.put.bind(content);
    const spy = vi.spyOn(content, "put").mockImplementation(async (key, body, options) => {
      if (!Buffer.from(body as Buffer).includes("the memory")) return put(key, body, options);
      spy.mockRestore();
      if (when === "before") await action();
      const outcome = await put(key, body, options);
      if (when === "after") await action();
      return outcome;
    });
  }

  /** Ends once the Forget is past its point of no return, since its completion waits for the paused writer. */
  async function retire({ store }, roots) {
    const request = await store.forget(roots);
    await store.approve(request.id, { effect: request.preview.effect });
    await vi.waitFor(async () => expect((await store.status()).generation).toBe(2), { timeout: 10_000, interval: 5 });
  }

  it.each([{ ids: ["chat"] }, { subject: "ada" }])(
    "fails if %j goes between its checks and its write",
    async (roots) => {
      const world = await withChat();
      aroundWrite(world.content, "before", () => retire(world, roots));

      const saving = world.store.save("memory", "the memory", { peopleFrom: [world.chat] });

      await expect(saving).rejects.toMatchObject({ code: "forgotten" });
      expect(await world.store.get("memory")).toBeUndefined();
    },
  );

  it("is recognised when it is sent again after its input has gone", async () => {
    const { client, store, chat } = await withChat();
    const items = [{ id: "memory", payload: { text: "b" }, peopleFrom: [chat] }];
    const send = () => client.call("save", { store: "s", items }, { idempotencyKey: "once" });
    const { references } = await send();
    await store.forget({ ids: ["chat"] }, { approve: true });

    expect((await send()).references).toMatchObject([{ revision: references[0].revision }]);
  });

  it("is refused if a record behind its input is lost", async () => {
    const { store, keyOf, lose } = await damageableStore();
    const chat = await store.save("chat", "the chat", { about: ["ada"] });
    const summary = await store.save("summary", "b", { about: ["bob"], dependencies: [chat] });
    lose(keyOf("the chat"));

    await expect(store.save("memory", "c", { peopleFrom: [summary] })).rejects.toMatchObject({ code: "lost" });
  });

  it("reads neither an index nor other recent writes if its input depends directly on its person", async () => {
    const { ctx, age, saved, saveNotes, measure } = await largeStore();
    await age(40, 1);
    for (const person of [1, 2, 3]) await saveNotes([person]);

    const { content } = await measure(() =>
      save(ctx, "s", { id: "memory", payload: "a", peopleFrom: [saved[7].reference] }),
    );

    expect([...content.touched].filter((key) => poolKindOf(key) === "index")).toEqual([]);
    expect([...content.touched].filter((key) => key.includes("/tail/") && !content.written.has(key))).toEqual([]);
  });
});
