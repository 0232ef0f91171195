import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { ForgetgateError, formatReference, parseReference } from "../../lib/index.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { describeClients } from "../support/clients.ts";

const MIB = 2 ** 20;
const decided = { key: "k1", actor: "reviewer", reason: "checked" };

describeClients("the client's store", ({ client, newStore }) => {
  it("saves text, bytes and data, each with its own default media type", async () => {
    const store = newStore();
    const saved = [
      await store.save("text", "Ö 🙂"),
      await store.save("bytes", new Uint8Array([9, 0, 255]).subarray(1)),
      await store.save("data", [{ role: "user" }]),
      await store.save("blob", new Blob(["a,b"], { type: "text/csv" })),
      await store.save("empty", ""),
    ];

    const [text, bytes, data, blob, empty] = await store.readMany(saved);

    expect(saved[0]).toEqual({ store: store.name, generation: 1, id: "text", revision: expect.any(String) });
    expect([text.text(), text.mediaType]).toEqual(["Ö 🙂", "text/plain"]);
    expect([[...bytes.bytes], bytes.mediaType]).toEqual([[0, 255], "application/octet-stream"]);
    expect([data.json(), data.mediaType]).toEqual([[{ role: "user" }], "application/json"]);
    expect([blob.text(), blob.mediaType, empty.size]).toEqual(["a,b", "text/csv", 0]);
    expect(await client().stores()).toContain(store.name);
  });

  it.each([
    ["undefined", undefined],
    ["a Map", { nested: new Map([[1, 2]]) }],
    ["a promise", Promise.resolve("text")],
    ["a stream with no size", Readable.from(["text"])],
    ["a lone surrogate", "\ud800"],
  ])("refuses to save %s, which would lose data", async (_, content) => {
    await expect(newStore().save("id", content)).rejects.toMatchObject({ code: "invalid_payload" });
  });

  it("refuses a misspelt option, so that a dependency is never dropped", async () => {
    await expect(newStore().save("id", "text", { dependsOn: [] })).rejects.toThrow(/dependsOn/);
  });

  it("keeps awkward ids through a reference's string form", async () => {
    const store = newStore();
    const saved = await store.save("../Ö+%2F? a:b@c", "text");

    expect(formatReference(saved)).toMatch(/^[\x21-\x7e]+$/);
    expect(parseReference(formatReference(saved))).toEqual(saved);
    expect((await store.read(formatReference(saved))).reference).toEqual(saved);
    await expect(store.read("fg1:nonsense")).rejects.toMatchObject({ code: "invalid_reference" });
  });

  it("saves a batch whole or not at all", async () => {
    const store = newStore();
    const [note, report] = await store.saveMany([
      { id: "note", content: "n" },
      { id: "report", content: "r", dependencies: [0] },
    ]);
    const absent = { id: "absent", revision: "0".repeat(64) };

    const failing = store.saveMany([
      { id: "good", content: "g" },
      { id: "bad", content: "b", dependencies: [absent] },
    ]);

    await expect(failing).rejects.toMatchObject({ category: "not-found" });
    expect((await store.read(report)).dependencies).toEqual([note]);
    expect(await store.latest("good")).toBeUndefined();
  });

  it("lists, reads and rebinds more than one call can hold", async () => {
    const store = newStore();
    const items = Array.from({ length: 1050 }, (_, n) => ({
      id: `item/${String(n).padStart(4, "0")}`,
      content: `${n}`,
    }));
    const saved = await store.saveMany(items);

    expect((await collect(store.list({ prefix: "item/" }))).map(({ id }) => id)).toEqual(items.map(({ id }) => id));
    expect((await store.readMany(saved)).map((each) => each.text())).toEqual(items.map(({ content }) => content));
    expect(await store.rebind(saved)).toEqual(saved.map((reference) => ({ status: "current", reference })));
  });

  it("reads and recalls payloads of mixed sizes in order", async () => {
    const store = newStore();
    const payloads = [MIB, 5 * MIB, 10, MIB, MIB + 1, MIB].map((size) => randomBytes(size));
    const saved = await Promise.all(payloads.map((payload, n) => store.save(`part/${n}`, payload)));
    await store.accept("all", { ...decided, roots: saved, expected: null, purpose: "use" });

    const { artifacts } = await store.recall("all", { purpose: "use", eligible: true });

    expect((await store.readMany(saved)).map(({ bytes }) => sha256(bytes))).toEqual(payloads.map(sha256));
    expect(artifacts.map(({ bytes }) => sha256(bytes))).toEqual(payloads.map(sha256));
  });

  it("streams a large payload in and out", async () => {
    const store = newStore();
    const chunks = Array.from({ length: 12 }, () => randomBytes(MIB / 2));
    const source = await store.save("source", "s");

    const content = { size: 6 * MIB, open: () => Readable.from(chunks) };
    const { body, ...info } = await store.open(await store.save("video", content, { dependencies: [source] }));

    expect(sha256(await buffer(body))).toBe(sha256(Buffer.concat(chunks)));
    expect(info).toMatchObject({ size: 6 * MIB, dependencies: [source] });
  });

  it("refuses a stream that changes between its two readings, and one over the store's limit", async () => {
    const store = newStore();
    const changing = { size: 2 * MIB, open: () => Readable.from([randomBytes(2 * MIB)]) };
    await expect(store.save("changing", changing)).rejects.toMatchObject({ code: "payload_changed" });

    await expect(store.status()).rejects.toMatchObject({ code: "unknown_store" });
    await store.create();
    await store.setLimits({ maxPayloadBytes: MIB });

    await expect(store.save("large", Buffer.alloc(32 * MIB))).rejects.toMatchObject({ code: "limit" });
    expect(await collect(store.list())).toEqual([]);
  });

  it("accepts, recalls and withdraws", async () => {
    const store = newStore();
    const note = await store.save("note", "n");
    const report = await store.derive("report", [note], ([input]) => `about ${input.text()}`);
    const selection = await store.select([report]);
    const use = { purpose: "brief", eligible: true };

    const accepted = await store.accept("s", { ...decided, selection: selection.id, expected: null, purpose: "brief" });
    const recalled = await store.recall("s", use);
    const withdrawn = await store.withdraw("s", { ...decided, key: "k2", expected: accepted.id });

    expect(await store.readSelection(selection.id)).toMatchObject({ artifacts: [report, note] });
    expect(recalled.artifacts.map((each) => each.text())).toEqual(["about n", "n"]);
    expect(await store.recall("s", use)).toEqual({ status: "withdrawn", decision: withdrawn });
    expect(await store.history("s")).toEqual([accepted, withdrawn]);
    expect(await collect(store.streams())).toEqual([withdrawn]);
    expect((await store.manifest()).objects).toHaveLength(7);
  });

  it("stores, reads and forgets a vocabulary release", async () => {
    const store = newStore();
    const json = (value) => Buffer.from(JSON.stringify(value));
    const vocabulary = json({ format: "graft-vocabulary/1" });
    const source = Buffer.from("tables: []\n");
    const pins = { vocabulary: { sha256: sha256(vocabulary) }, dictionaries: [{ id: "d", sha256: sha256(source) }] };
    const bindings = json({ format: "graft-bindings/1", release: "r1", ...pins });
    const parts = { bindings, vocabulary, dictionaries: [{ source, export: json({}) }], context: Buffer.from("# T") };

    const { selection, root } = await store.saveRelease(parts);
    expect(await store.readRelease(selection)).toMatchObject({ ...parts, root });

    await store.forget({ revisions: await store.releaseParts(selection) }, { approve: true });
    expect((await store.manifest()).objects).toEqual([]);
  });

  it("throws a ForgetgateError with its category, code and next step", async () => {
    const store = newStore();
    const saved = await store.save("note", "n");

    const error = await store.read({ ...saved, generation: 2 }).catch((thrown) => thrown);

    expect(error).toBeInstanceOf(ForgetgateError);
    expect(error).toMatchObject({ category: "refused", code: "unknown_generation", next: expect.any(String) });
    await expect(newStore().status()).rejects.toMatchObject({ category: "not-found", code: "unknown_store" });
    await expect(newStore().read(saved)).rejects.toBeInstanceOf(ForgetgateError);
    await expect(client().store("../other").status()).rejects.toMatchObject({ category: "invalid" });
  });

  it("refuses an idempotency key that comes back with other input", async () => {
    const store = newStore().name;
    const save = (text) =>
      client().call("save", { store, items: [{ id: "a", payload: { text } }] }, { idempotencyKey: "one" });

    expect(await save("same")).toEqual(await save("same"));
    await expect(save("other")).rejects.toMatchObject({ code: "idempotency_key_reused" });
  });
});
