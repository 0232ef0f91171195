import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { stampFor } from "../../../lib/features/transfer/stamps.ts";
import { encodeRecords, WIRE_FORMAT } from "../../../lib/features/transfer/wire.ts";
import { connect } from "../../../lib/index.ts";
import { verifyBundle } from "../../../lib/kernel/graft/bundle.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { collect, filesIn, revision, sample } from "../../kernel/graft/fixtures.ts";
import { giveCopy, takeCopy } from "../../support/memory-copy.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { connected, folderOf, newPath } from "./fixtures.ts";

const VERSIONS = Array.from({ length: 30 }, (_, n) => `version ${n}`);

async function bundled() {
  const product = await connected();
  for (const text of VERSIONS) await product.store.save("private-id", text);
  const path = newPath();
  const bundle = await product.store.backupTo(path);
  return { ...product, path, bundle, before: await collect(product.store.list()) };
}

const texts = async (store) => (await store.readMany(await collect(store.list()))).map((each) => each.text());

describe("a bundle's save times", () => {
  it.each([
    ["restored", (store, path) => store.restoreFrom(path)],
    ["salvaged from its objects folder", (store, path) => store.import(join(path, "objects"), { salvage: true })],
  ])("come back when it is %s", async (_, takeIn) => {
    const { store, content, path, before, traces } = await bundled();
    content.objects.clear();

    expect(await takeIn(store, path)).toMatchObject({ added: VERSIONS.length, orphans: 0 });

    expect(await collect(store.list())).toEqual(before);
    expect(traces("forgetgate-save-times")).toEqual([]);
  });

  it("leave a newer save current", async () => {
    const { store, content, keys, path } = await bundled();
    const older = keys("content", "/tail/");
    await store.save("private-id", "newer");
    for (const key of older) content.objects.delete(key);

    await store.restoreFrom(path);

    expect(await texts(store)).toEqual([...VERSIONS, "newer"]);
  });

  it("hold for the survivors of a salvage, and are no orphan that it leaves out", async () => {
    const { store, content, path, before, forget } = await bundled();
    await forget("s", { revisions: [before[3]] });
    content.objects.clear();

    expect(await store.restoreFrom(path, { salvage: true })).toMatchObject({ forgotten: 1, orphans: 0 });

    const times = (list) => list.map(({ revision, savedAt }) => [revision, savedAt]);
    expect(times(await collect(store.list()))).toEqual(times(before.toSpliced(3, 1)));
  });

  it("are one payload without ids, beside the store's own objects, and the same each time", async () => {
    const { store, path, bundle } = await bundled();
    const [exported, again] = [newPath(), newPath()];
    await store.export(exported);
    await store.cleanup();
    await store.backupTo(again);

    const { folder } = await verifyBundle(path, { receipt: bundle.receipt });
    const [{ digest }, ...others] = folder.inventory.orphans;
    expect(others).toEqual([]);
    expect(filesIn(join(path, "objects"))).toEqual({ ...filesIn(exported), [`content/${digest}`]: digest });
    expect(readFileSync(join(path, "objects/content", digest)).includes("private-id")).toBe(false);
    expect(bundle.manifest).toBe((await store.manifest()).id);
    expect(filesIn(again)).toEqual(filesIn(path));
  });

  it("give a store elsewhere their order, at the time of the import", async () => {
    const { path, bundle, before } = await bundled();
    const { store, traces } = await connected();

    expect(await store.import(path, { dryRun: true })).toMatchObject({ added: VERSIONS.length });
    expect(await store.import(path)).toMatchObject({ added: VERSIONS.length, orphans: 0 });

    expect(await texts(store)).toEqual(VERSIONS);
    expect((await collect(store.list()))[0].savedAt).toBeGreaterThan(before.at(-1).savedAt);
    expect((await store.manifest()).id).toBe(bundle.manifest);
    expect(traces("forgetgate-save-times")).toEqual([]);
  });

  it("do not take the place of a store's real orphans", async () => {
    const { store, client, content } = await connected();
    await store.import(await folderOf(sample().records));
    const [manifest, copy] = [await store.manifest(), await takeCopy(client.call, "s", "bundle")];
    content.objects.clear();

    await giveCopy({ call: client.call, store: "s", purpose: "restore" }, copy);

    expect(await store.manifest()).toEqual(manifest);
  });

  it("are not held to a store's limit on payloads", async () => {
    const { client, path } = await bundled();
    const store = client.store("small");
    await store.create();

    await store.setLimits({ maxPayloadBytes: 5 });
    await expect(store.import(path)).rejects.toMatchObject({ code: "limit" });
    await store.setLimits({ maxPayloadBytes: 50 });
    expect(await store.import(path)).toMatchObject({ added: VERSIONS.length });
  });

  it("keep the order of saves whose clocks disagreed, and what each clock showed", async () => {
    let ahead = 60_000;
    const { store, content } = await connected({ clock: { ...systemClock, now: () => Date.now() + ahead } });
    await store.save("answer", "yes");
    ahead = 0;
    await store.save("answer", "no");
    const [path, before] = [newPath(), await collect(store.list())];
    await store.backupTo(path);
    content.objects.clear();

    await store.restoreFrom(path);

    expect([await texts(store), await collect(store.list())]).toEqual([["yes", "no"], before]);
  });

  it("are believed only under the store's key", async () => {
    const { client } = await connected();
    const { staging } = await client.call("startStaging", { store: "s", format: WIRE_FORMAT });
    const record = revision("a", "1");
    const body = encodeRecords([
      { ...record, stamp: stampFor(() => "0".repeat(32), record.digest, { savedAt: 1, clockSecond: 0 }) },
    ]);

    await expect(client.call("stagePart", { store: "s", staging, part: 0 }, { body })).rejects.toMatchObject({
      message: expect.stringContaining("save time"),
    });
  });
});

describe("a copy without save times", () => {
  it("puts each revision after those of its id that it derives from", async () => {
    const { store } = await connected();
    const records = [];
    for (const text of VERSIONS) {
      records.push(revision("summary", text, records.slice(-1)));
      records.push(revision(`chat after ${text}`, "", records.slice(-1)));
    }

    await store.import(await folderOf(records));

    expect((await texts(store)).slice(VERSIONS.length)).toEqual(VERSIONS);
  });

  it("leaves a save that came after the store's own export current", async () => {
    const { store, content, keys } = await connected();
    await store.save("answer", "old");
    const [path, older] = [newPath(), keys("content", "/tail/")];
    await store.export(path);
    await store.save("answer", "new");
    for (const key of older) content.objects.delete(key);

    await store.import(path, { salvage: true });

    expect(await texts(store)).toEqual(["old", "new"]);
  });

  /** A data folder and its bundle, as version 0.1 wrote them. */
  async function released() {
    const folder = scratchFolder();
    cpSync(new URL("../../fixtures/untimed-bundle", import.meta.url), folder, { recursive: true });
    const client = await connect(join(folder, "home"));
    onTestFinished(() => client.close());
    return { client, store: client.store("notes"), home: join(folder, "home"), bundle: join(folder, "bundle") };
  }

  it("from version 0.1 restores, as of when it was written", async () => {
    const { store, home, bundle } = await released();
    const [image] = readdirSync(join(home, "content/images/notes"));
    rmSync(join(home, "content/images/notes", image, "tail"), { recursive: true });
    const [{ at }] = await collect(store.copies());

    expect(await store.restoreFrom(bundle)).toMatchObject({ added: 2 });

    expect((await collect(store.list())).map(({ savedAt }) => savedAt)).toEqual([at, at]);
  });

  it.each([{ ids: ["note"] }, { subject: "stranger" }])(
    "from version 0.1 comes into another store until its own forgets %j",
    async (roots) => {
      const { client, store, bundle } = await released();
      expect(await client.store("before").import(join(bundle, "objects"))).toMatchObject({ added: 2 });
      await store.forget(roots, { approve: true });

      for (const path of [bundle, join(bundle, "objects")]) {
        await expect(client.store("after").import(path)).rejects.toMatchObject({ code: "generation_retired" });
      }
    },
  );
});
