import { randomUUID } from "node:crypto";
import { InMemoryStore } from "@langchain/langgraph";
import fc from "fast-check";
import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect } from "../../lib/index.ts";
import { ForgetgateSaver, ForgetgateStore } from "../../lib/langgraph/index.ts";
import { describeClients, suiteFolder } from "../support/clients.ts";
import { graphOf, idsIn, runOf } from "./graphs.ts";

const folder = suiteFolder();

const label = fc.oneof(
  { weight: 12, arbitrary: fc.constantFrom("a", "ab") },
  { weight: 4, arbitrary: fc.constantFrom("a/", "/", " B", "%002f", "*", "\n😀", "\ud800") },
  { weight: 1, arbitrary: fc.constantFrom("", "a.b", "a:b", "langgraph") },
);
const path = (minLength = 0) => fc.array(label, { minLength, maxLength: 2 });
const key = fc.constantFrom("k", "k", "j", "", "/k", "k ", "k".repeat(2000));
const field = fc.constantFrom(0, 1, 2, "1", "x", null, true, [1], { a: 1 });
const value = fc.dictionary(fc.constantFrom("n", "m"), field, { noNullPrototype: true });
const operators = fc.constantFrom("$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$in", "$nin", "$other");
const condition = fc.oneof(field, fc.dictionary(operators, field, { maxKeys: 2 }));
const page = { limit: fc.nat(4), offset: fc.nat(2) };
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const put = fc.tuple(fc.constant("put"), path(1), key, value);
const step = fc.oneof(
  { weight: 4, arbitrary: put },
  fc.tuple(fc.constant("get"), path(), key),
  fc.tuple(fc.constant("delete"), path(), key),
  fc.tuple(fc.constant("search"), path(), some({ ...page, query: key })),
  fc.tuple(fc.constant("search"), fc.constant([]), some({ filter: fc.dictionary(fc.constant("n"), condition) })),
  fc.tuple(fc.constant("listNamespaces"), some({ ...page, prefix: path(), suffix: path(), maxDepth: fc.nat(2) })),
  fc.tuple(
    fc.constant("batch"),
    fc.array(
      some({ value }).chain((rest) => fc.record({ namespace: path(1), key }).map((at) => ({ ...at, ...rest }))),
      { maxLength: 4 },
    ),
  ),
);

/** Inputs and outputs are copied, as they would be by any store that is not in memory. Times are only told apart by type. */
async function outcomeOf(store, [method, ...input]) {
  try {
    const output = await store[method](...JSON.parse(JSON.stringify(input)));
    const typeOfTime = function (name, json) {
      return this[name] instanceof Date ? "a date" : json;
    };
    return JSON.parse(JSON.stringify([output], typeOfTime));
  } catch (error) {
    return error.name;
  }
}

/** InMemoryStore answers a get with its own item, which a put in the same batch then changes. This one copies it. */
class ReferenceStore extends InMemoryStore {
  getOperation(operation) {
    return structuredClone(super.getOperation(operation));
  }
}

/** InMemoryStore remembers a namespace's place after its memories are gone, which docs/langgraph.md says ours does not. */
async function withoutTraces(reference, creations) {
  const rebuilt = new ReferenceStore();
  for (const [namespace, key] of creations.values()) {
    await rebuilt.batch([{ namespace, key, value: (await reference.get(namespace, key)).value }]);
  }
  return rebuilt;
}

it("ForgetgateStore answers as InMemoryStore does", async () => {
  const client = await connect(folder());
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
    const ours = new ForgetgateStore(client.store(randomUUID()), { about: () => "ada" });
    let reference = new ReferenceStore();
    const creations = new Map();
    for (const each of steps) {
      const expected = await outcomeOf(reference, each);
      expect(await outcomeOf(ours, each)).toEqual(expected);
      if (!Array.isArray(expected)) continue;
      const [method, first, key] = each;
      const puts =
        method === "put" ? [{ namespace: first, key }] : method === "batch" ? first.filter((op) => op.value) : [];
      for (const { namespace, key } of puts) creations.set(JSON.stringify([namespace, key]), [namespace, key]);
      if (method !== "delete") continue;
      creations.delete(JSON.stringify([first, key]));
      reference = await withoutTraces(reference, creations);
    }
  });

  await fc.assert(property, { numRuns: 60 });
  await client.close();
});

describeClients("ForgetgateStore", ({ newStore }) => {
  const remember = async ({ said }, { store }) => void (await store.put(["notes"], said[0], { said }));
  const keysIn = async (memories) => (await memories.search([])).map(({ key }) => key).sort();

  it.each([
    ["invoke", (graph, ...input) => graph.invoke(...input)],
    ["stream", async (graph, ...input) => collect(await graph.stream(...input))],
    ["streamEvents", (graph, input, config) => collect(graph.streamEvents(input, { ...config, version: "v2" }))],
    ["context", (graph, input, { configurable }) => graph.invoke(input, { context: configurable })],
    ["withConfig", (graph, input, config) => graph.withConfig(config).invoke(input)],
  ])("takes each memory's person from its own run, among concurrent ones with subgraphs (%s)", async (_, run) => {
    const store = newStore();
    const memories = new ForgetgateStore(store);
    const [flat, nested] = [remember, graphOf(remember)].map((node) => graphOf(node, { store: memories }));

    await Promise.all(
      ["ada", "bob"].flatMap((user) => [
        run(flat, { said: [`${user}1`] }, runOf("t", user)),
        run(nested, { said: [`${user}2`] }, runOf("t", user)),
      ]),
    );
    await store.forget({ subject: "ada" }, { approve: true });

    expect(await keysIn(memories)).toEqual(["bob1", "bob2"]);
  });

  it("knows the person of a node that holds the store itself, and of a replayed run", async () => {
    const store = newStore();
    const memories = new ForgetgateStore(store);
    const node = async (state, config) => {
      await memories.put(["notes"], "direct", {});
      await remember(state, config);
    };
    const graph = graphOf(node, {
      store: memories,
      checkpointer: new ForgetgateSaver(store),
      interruptBefore: ["node"],
    });
    await graph.invoke({ said: ["queued"] }, runOf("t", "ada"));

    await graph.invoke(null, (await graph.getState(runOf("t", "ada"))).config);
    expect(await keysIn(memories)).toEqual(["direct", "queued"]);
    await store.forget({ subject: "ada" }, { approve: true });

    expect(await idsIn(store)).toEqual([]);
  });

  it("saves nothing without a person, and reads and deletes without one", async () => {
    const memories = new ForgetgateStore(newStore());
    const graph = graphOf(remember, { store: memories });

    await expect(graph.invoke({ said: ["a"] })).rejects.toMatchObject({ code: "person_missing" });
    await graph.invoke({ said: ["b"] }, runOf("t", "ada"));
    await expect(memories.put(["notes"], "c", {})).rejects.toMatchObject({ code: "person_missing" });
    expect(await keysIn(memories)).toEqual(["b"]);
    await memories.delete(["notes"], "b");
    expect(await memories.listNamespaces()).toEqual([]);
  });

  it("overwrites, deletes every revision, and learns the same fact again", async () => {
    const store = newStore();
    const memories = new ForgetgateStore(store, { about: () => "ada" });
    await memories.put(["a"], "k", { n: 1 });
    const first = await memories.get(["a"], "k");

    await Promise.all([2, 3, 4].map((n) => memories.put(["a"], "k", { n })));
    await memories.put(["a"], "k", { n: 1 });
    expect(await memories.search(["a"])).toMatchObject([{ value: { n: 1 }, createdAt: first.createdAt }]);
    await memories.delete(["a"], "k");
    expect(await idsIn(store)).toEqual([]);

    await memories.put(["a"], "k", { n: 1 });
    expect((await memories.get(["a"], "k")).value).toEqual({ n: 1 });
  });

  it.each(["ada", "bob"])(
    "loses a memory that Bob overwrote after Ada, and shows no older value, once %s is erased",
    async (subject) => {
      const store = newStore();
      const as = (user) => new ForgetgateStore(store, { about: () => user });
      await as("ada").put(["team"], "list", { items: ["Ada's"] });
      await as("bob").put(["team"], "list", { items: ["Ada's", "Bob's"] });

      await store.forget({ subject }, { approve: true });

      expect(await as("cy").get(["team"], "list")).toBeNull();
      expect(await as("cy").search(["team"])).toEqual([]);
      await as("cy").put(["team"], "list", { items: [] });
      expect(await keysIn(as("cy"))).toEqual(["list"]);
    },
  );
});
