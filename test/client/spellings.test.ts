import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { describeClients } from "../support/clients.ts";
import { SPELLINGS } from "../support/spellings.ts";

const BOTH_WAYS = [...SPELLINGS, ...SPELLINGS.map((pair) => pair.toReversed()), [4711, "4711"], ["4711", 4711]];

describeClients("a person's spellings", ({ newStore }) => {
  it.each(BOTH_WAYS)("saved as %j, they are listed, held, erased and barred as %j", async (saved, typed) => {
    const store = newStore();
    const chat = await store.save("chat", "text", { about: [saved] });
    await store.save("other", "text", { about: ["04711"] });
    expect(await collect(store.about(typed))).toMatchObject([{ id: "chat" }]);

    const hold = await store.hold({ subject: typed });
    expect(await store.holds({ subject: saved })).toMatchObject([{ id: hold.id }]);
    expect((await store.preview({ subject: saved })).people).toMatchObject([{ outcome: "held" }]);
    await store.releaseHold(hold);

    await store.forget({ subject: typed }, { approve: true });
    await expect(store.read(chat, { rebind: true })).rejects.toMatchObject({ code: "forgotten" });
    await expect(store.save("late", "", { about: [saved] })).rejects.toMatchObject({ code: "subject_erased" });
    expect([(await store.person(saved)).status, (await store.person("04711")).status]).toEqual(["erased", "present"]);
  });

  it.each([
    [1.5, "1.5 is not a whole number"],
    [2 ** 53 + 2, "9007199254740994 is not a safe integer"],
  ])("the number %d is refused by name", async (who, words) => {
    const store = newStore();
    await store.save("chat", "text", { about: [1] });

    await expect(store.save("chat", "text", { about: [who] })).rejects.toThrow(words);
    await expect(store.forget({ subjects: [1, who] })).rejects.toThrow(words);
    await expect(store.hold({ subject: who })).rejects.toThrow(words);
    await expect(store.alias(1, [who])).rejects.toThrow(words);
  });

  it("a broken address is refused for an erasure, unless someone is known by it", async () => {
    const store = newStore();
    await store.save("chat", "text", { about: ["a@example.org", "b@", "@name:example.org"] });

    await expect(store.forget({ subject: "a@example.org, c@example.org" })).rejects.toThrow("more than one address");
    expect(await collect(store.register())).toEqual([]);
    const { people } = await store.preview({ subjects: ["b@", "@name:example.org", "@other:example.org"] });
    expect(people.map(({ outcome }) => outcome)).toEqual(["erased", "erased", "nothing-found"]);
  });
});
