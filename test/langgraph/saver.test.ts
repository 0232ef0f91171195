import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { emptyCheckpoint, INTERRUPT } from "@langchain/langgraph-checkpoint";
import { describe, expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect } from "../../lib/index.ts";
import { ForgetgateSaver } from "../../lib/langgraph/index.ts";
import { describeClients, suiteFolder, suiteServer } from "../support/clients.ts";
import { faultyProxy } from "../support/faulty-proxy.ts";
import { graphOf, idsIn, runOf } from "./graphs.ts";

const METADATA = { source: "loop", step: 0, parents: {} };
const asking = () => ({ said: [interrupt("Sure?")] });
const saidIn = async (graph, thread) => (await graph.getState(runOf(thread))).values.said;

describeClients("ForgetgateSaver", ({ newStore }) => {
  function setUp(node?, options?) {
    const store = newStore();
    const saver = new ForgetgateSaver(store, options);
    const erase = (subject) => store.forget({ subject }, { approve: true });
    return { store, saver, erase, graph: graphOf(node, { checkpointer: saver }) };
  }

  it("gives the same history as MemorySaver through interrupts, subgraphs, edits and forks", async () => {
    async function play(checkpointer) {
      const graph = graphOf(graphOf(asking), { checkpointer });
      const run = runOf("t", "ada");
      await graph.invoke({ said: ["one"] }, run);
      await graph.invoke(new Command({ resume: "yes" }), run);
      await graph.invoke(null, await graph.updateState(run, { said: ["edited"] }));
      await graph.invoke({ said: ["two"] }, { ...run, durability: "exit" });
      const earlier = await collect(graph.getStateHistory(run));
      await graph.updateState(earlier.at(-1).config, null, "__copy__");
      await graph.invoke(null, earlier.at(-2).config);
      return (await collect(graph.getStateHistory(run))).map(({ values, next, metadata, tasks }) => [
        values,
        next,
        metadata.source,
        tasks.map(({ result, interrupts }) => [result, interrupts.map(({ value }) => value)]),
      ]);
    }

    const history = await play(setUp().saver);

    expect(history).toEqual(await play(new MemorySaver()));
    expect(history.length).toBeGreaterThan(5);
  });

  it("loses all of an erased user, subgraphs and pending writes included, and nothing of another", async () => {
    const { store, graph, erase } = setUp(graphOf(asking));
    await graph.invoke({ said: ["Bob's"] }, runOf("b", "bob"));
    const bobs = await idsIn(store);
    await graph.invoke({ said: ["Ada's"] }, { configurable: { thread_id: "a" }, context: { userId: 7 } });
    expect(await idsIn(store)).toContainEqual(expect.stringMatching(/^langgraph\/threads\/a\/node:.*\/writes\//));

    await erase("7");

    expect(await idsIn(store)).toEqual(bobs);
    expect((await graph.invoke(new Command({ resume: "yes" }), runOf("b", "bob"))).said).toContain("yes");
  });

  it("saves nothing more of a user who is erased during a run", async () => {
    const { store, graph, erase } = setUp(async () => (await erase("ada")) && { said: ["late"] });
    await store.create();

    await expect(graph.invoke({ said: ["hi"] }, runOf("t", "ada"))).rejects.toMatchObject({ code: "subject_erased" });
    expect(await idsIn(store)).toEqual([]);
  });

  it.each([undefined, null, "", [], ["ada", undefined]])("saves nothing for the user %j", async (user) => {
    const { store, graph } = setUp();
    await store.create();

    await expect(graph.invoke({ said: ["hi"] }, runOf("t", user))).rejects.toMatchObject({ code: "person_missing" });
    expect(await idsIn(store)).toEqual([]);
  });

  it("refuses an object for a user, and saves about nobody only if told to", async () => {
    await expect(setUp().graph.invoke({}, runOf("t", { id: 1 }))).rejects.toMatchObject({ code: "invalid_identifier" });

    const { store, graph } = setUp(undefined, { about: () => [] });
    await graph.invoke({ said: ["hi"] }, runOf("t"));
    expect(await collect(store.unattributed())).toHaveLength((await idsIn(store)).length);
  });

  it("refuses an object for a thread, instead of mixing such threads or deleting nothing", async () => {
    const { graph, saver } = setUp();
    await expect(graph.invoke({}, runOf({ id: 1 }, "ada"))).rejects.toMatchObject({ code: "invalid_input" });
    await expect(saver.deleteThread(runOf("t"))).rejects.toMatchObject({ code: "invalid_input" });
  });

  it("lets nobody carry another's words on without naming them", async () => {
    const { saver, graph, erase } = setUp();
    await graph.invoke({ said: ["Bob's"] }, runOf("t", "bob"));
    await graph.invoke({ said: ["Ada's"] }, runOf("t", ["ada", ...(await saver.peopleOf("t"))]));

    await expect(graph.invoke({ said: ["more"] }, runOf("t", "bob"))).rejects.toMatchObject({ code: "thread_shared" });
    await expect(graph.updateState(runOf("t", "bob"), { said: [] })).rejects.toMatchObject({ code: "thread_shared" });
    await erase("ada");

    expect((await graph.invoke({ said: ["more"] }, runOf("t", "bob"))).said).toEqual(["Bob's", "ok", "more", "ok"]);
  });

  it("keeps the people in the configs that it returns, and adds none that were not named", async () => {
    const { saver, graph } = setUp(graphOf(), { about: (config) => config.configurable.customer ?? "anonymous" });
    const run = { configurable: { thread_id: "t", customer: "ada" } };
    await graph.invoke({ said: ["hi"] }, run);
    await graph.invoke({ said: ["more"] }, (await graph.getState(run)).config);
    expect(await saver.peopleOf("t")).toContain("ada");

    const { graph: plain } = setUp();
    await plain.invoke({ said: ["hi"] }, runOf("t", "ada"));
    await expect(plain.invoke({ said: ["whose?"] }, runOf("t"))).rejects.toMatchObject({ code: "person_missing" });
  });

  it("counts the people of pending writes among a thread's", async () => {
    const { saver } = setUp();
    const { configurable } = await saver.put(runOf("t", "bob"), emptyCheckpoint(), METADATA, {});
    await saver.putWrites({ configurable: { ...configurable, user_id: "ada" } }, [["said", "Ada's"]], "task");

    expect(await saver.peopleOf("t")).toEqual(["bob", "ada"]);
  });

  it("keeps threads with odd ids apart, and deletes each alone", async () => {
    const { saver, graph } = setUp();
    const long = "é".repeat(2000);
    const threads = [
      "a",
      "a/",
      "a//",
      "a%002f",
      " a ",
      "a\n\u2028",
      "\ud800",
      "\ud801",
      "😀",
      "..",
      long,
      `${long}x`,
      0,
    ];
    for (const [index, thread] of threads.entries()) await graph.invoke({ said: [index] }, runOf(thread, "ada"));

    for (const [index, thread] of threads.entries()) {
      expect(await saidIn(graph, thread)).toEqual([index, "ok"]);
      expect((await saver.getTuple(runOf(thread))).config.configurable.thread_id).toBe(thread);
      await saver.deleteThread(thread);
      expect(await saidIn(graph, thread)).toBeUndefined();
    }
  });

  it("deletes a thread whole, and takes the very same checkpoint again", async () => {
    const { store, saver, graph } = setUp(graphOf(asking));
    await saver.deleteThread("t");
    await graph.invoke({ said: ["hi"] }, runOf("t", "ada"));
    const checkpoint = emptyCheckpoint();
    const put = () => saver.put(runOf("t", "ada"), checkpoint, METADATA, {});

    for (const afterwards of [() => {}, () => store.cleanup()]) {
      await put();
      await saver.deleteThread("t");
      await afterwards();
      expect(await idsIn(store)).toEqual([]);
    }
    await put();

    expect(await saver.get(runOf("t"))).toEqual(checkpoint);
  });

  it("keeps a task's first write and its last interrupt, among many tasks", async () => {
    const { saver } = setUp(undefined, { about: () => "ada" });
    const config = await saver.put(runOf("t"), emptyCheckpoint(), METADATA, {});
    for (const value of ["first", "second", "first", "last"]) {
      await saver.putWrites(
        config,
        [
          ["constructor", value],
          [INTERRUPT, value],
        ],
        "a/task",
      );
    }
    await Promise.all(Array.from({ length: 70 }, (_, n) => saver.putWrites(config, [["n", n]], `b${n}`)));
    const unsaved = { configurable: { thread_id: "t", checkpoint_id: emptyCheckpoint().id } };
    await saver.putWrites(unsaved, [["said", "early"]], "task");

    const { pendingWrites } = await saver.getTuple(runOf("t"));

    expect(pendingWrites).toHaveLength(72);
    expect(pendingWrites.slice(0, 2)).toEqual([
      ["a/task", INTERRUPT, "last"],
      ["a/task", "constructor", "first"],
    ]);
  });

  it("lists a long history once, in pages", async () => {
    const { saver, graph } = setUp();
    for (let turn = 0; turn < 15; turn++) await graph.invoke({ said: [turn] }, runOf("t", "ada"));

    const all = await collect(saver.list(runOf("t")));

    expect(all.map(({ metadata }) => metadata.step)).toEqual(Array.from({ length: 45 }, (_, n) => 43 - n));
    expect(await collect(saver.list(runOf("t"), { before: all[29].config, limit: 3 }))).toEqual(all.slice(30, 33));
  });

  it("keeps bytes, and a state too large for one call", async () => {
    const { saver } = setUp();
    const channel_values = { bytes: Uint8Array.of(0, 10, 255), text: "x\n".repeat(2 ** 21) };
    await saver.put(runOf("t", "ada"), { ...emptyCheckpoint(), channel_values }, METADATA, { bytes: 1, text: 1 });

    expect((await saver.get(runOf("t"))).channel_values).toEqual(channel_values);
  });
});

describe("a long thread", () => {
  const folder = suiteFolder();
  const server = suiteServer();

  it("is deleted although one delete cannot take it", async () => {
    const client = await connect(folder());
    const store = client.store("acme");
    const saver = new ForgetgateSaver(store);
    await graphOf(undefined, { checkpointer: saver }).invoke({}, runOf("t", "ada"));
    const id = (n) => `langgraph/threads/t//${n}/checkpoint`;
    await store.saveMany(Array.from({ length: 10_001 }, (_, n) => ({ id: id(n), content: "" })));

    await saver.deleteThread("t");

    expect(await idsIn(store)).toEqual([]);
    await client.close();
  });

  it("takes as many calls for a turn as a short one", async () => {
    const proxy = await faultyProxy(server().url);
    const store = (await connect(proxy.url, { token: server().ownerToken })).store("acme");
    const graph = graphOf(undefined, { checkpointer: new ForgetgateSaver(store) });
    const calls = [];

    for (let turn = 0; turn < 20; turn++) {
      const before = proxy.keys(/./).length;
      await graph.invoke({ said: ["hi"] }, runOf("t", "ada"));
      calls.push(proxy.keys(/./).length - before);
    }

    expect(Math.max(...calls.slice(1))).toBeLessThanOrEqual(7);
  });
});
