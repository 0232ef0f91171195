import { describe, expect, it, vi } from "vitest";
import { ForgetgateSaver } from "../../lib/langgraph/index.ts";
import { connected } from "../features/transfer/fixtures.ts";

async function saving() {
  const { store } = await connected();
  const [save, saveMany] = [vi.spyOn(store, "save"), vi.spyOn(store, "saveMany")];
  const saver = new ForgetgateSaver(store);
  const write = (user_id: string, task: string, value = "text") =>
    saver.putWrites({ configurable: { thread_id: "t", checkpoint_id: "c", user_id } }, [["out", value]], task);
  const tasks = async () => {
    const names = [];
    for await (const { id } of store.list({ prefix: "langgraph/" })) names.push(id.split("/").at(-1));
    return names;
  };
  const calls = () => ({ single: save.mock.calls.length, batches: saveMany.mock.calls.map(([items]) => items.length) });
  return { store, write, tasks, calls };
}

describe("what a run saves at one moment", () => {
  it("takes one call, and is stored once any of it is answered", async () => {
    const { write, tasks, calls } = await saving();
    await Promise.race(["a", "b", "c"].map((task) => write("ada", task)));
    expect([await tasks(), calls()]).toEqual([["a", "b", "c"], { single: 0, batches: [3] }]);
  });

  it("goes alone if it is too large for a batch", async () => {
    const { write, tasks, calls } = await saving();
    await Promise.all([write("ada", "a"), write("ada", "b", "x".repeat(7 * 2 ** 20)), write("ada", "c")]);
    expect([await tasks(), calls()]).toEqual([["a", "b", "c"], { single: 3, batches: [] }]);
  });

  it("is refused for an erased person, and for nobody else", async () => {
    const { store, write, tasks } = await saving();
    await write("ada", "old");
    await store.forget({ subject: "ada" }, { approve: true });
    const writes = [write("ada", "a"), write("bob", "b"), write("ada", "c")];
    const codes = await Promise.all(writes.map((each) => each.catch(({ code }) => code)));
    expect([codes, await tasks()]).toEqual([["subject_erased", undefined, "subject_erased"], ["b"]]);
  });
});
