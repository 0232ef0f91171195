import { expect, it } from "vitest";
import { describeClients } from "../support/clients.ts";

describeClients("lineage", ({ newStore }) => {
  async function chain() {
    const store = newStore();
    const source = await store.save("source", "a");
    const chat = await store.save("chat", "b", { dependencies: [source] });
    const summary = await store.save("summary", "c", { dependencies: [chat] });
    const digest = await store.save("digest", "d", { dependencies: [summary] });
    await store.save("sibling", "e", { dependencies: [source] });
    return { store, chat, digest };
  }

  it("lists sources and derived revisions, nearest first, and leaves out siblings", async () => {
    const { store, chat } = await chain();
    expect(await store.lineage(chat)).toMatchObject({
      sources: { count: 1, items: [{ id: "source", direct: true }] },
      derived: {
        count: 2,
        items: [
          { id: "summary", direct: true },
          { id: "digest", direct: false },
        ],
      },
    });
  });

  it("cuts a list at the limit, but not its count", async () => {
    const { store, digest } = await chain();
    expect((await store.lineage(digest, { limit: 1 })).sources).toMatchObject({ count: 3, items: [{ id: "summary" }] });
  });

  it("goes on from an offset", async () => {
    const { store, digest } = await chain();
    const { sources } = await store.lineage(digest, { offset: 1 });
    expect(sources).toMatchObject({ count: 3, items: [{ id: "chat" }, { id: "source" }] });
  });

  it("refuses a revision that was forgotten", async () => {
    const { store, chat, digest } = await chain();
    await store.forget({ revisions: [chat] }, { approve: true });
    await expect(store.lineage(digest)).rejects.toMatchObject({ code: "forgotten" });
  });
});
