import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { salvageAll } from "../../../lib/client/salvage-all.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { decision, filesIn, sample } from "../../kernel/graft/fixtures.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { connected, folderOf, newPath } from "../transfer/fixtures.ts";

async function stocked() {
  const product = await connected();
  await product.store.save("note", "canary");
  await product.store.save("prices", "survivor");
  await product.store.save("large", "bulky".repeat(300));
  return product;
}

describe("a managed backup", () => {
  it("brings lost content back with its save times", async () => {
    const { store, content } = await stocked();
    const before = await store.latest("prices");
    const { id } = await store.backup();
    content.objects.clear();

    expect((await store.backups()).backups).toMatchObject([{ id, generation: 1, objects: 3 }]);
    expect(await store.restore(id, { dryRun: true })).toMatchObject({ added: 3, dryRun: true });
    expect(content.objects.size).toBe(0);
    expect(await store.restore(id)).toMatchObject({ added: 3 });
    expect(await store.latest("prices")).toEqual(before);
  });

  it("mends a damaged object and keeps a later write", async () => {
    const { store, corrupt } = await stocked();
    await store.cleanup();
    await store.backup();
    await store.save("later", "new");
    corrupt("content", "survivor");

    await store.restore("latest");

    expect(await store.check({ deep: true })).toMatchObject({ intact: true, objects: 4 });
  });

  it("is refused once retired, in another store, or with a byte changed", async () => {
    const { store, client, forget, corrupt, traces } = await stocked();
    const { id } = await store.backup();
    await client.store("other").create();
    await forget("s", { ids: ["note"] });
    corrupt("backups", "survivor");

    await expect(store.restore(id)).rejects.toMatchObject({ category: "refused", code: "generation_retired" });
    await expect(client.store("other").restore(id)).rejects.toMatchObject({ category: "refused", code: "other_store" });
    await expect(store.restore("latest")).rejects.toMatchObject({ category: "invalid", code: "damaged_source" });
    expect(await store.check({ deep: true, backup: "latest" })).toMatchObject({ damage: [{ name: "prices" }] });
    expect(traces("canary")).toEqual([]);
  });

  it("is made on its schedule, whatever becomes of another store", async () => {
    let hours = 0;
    const clock = { ...systemClock, now: () => Date.now() + hours * 3_600_000 };
    const { store, client, ctx, witness } = await connected({ clock });
    for (const each of [client.store("broken"), store]) {
      await each.save("a", "1");
      await each.scheduleBackups(6);
    }
    for (const key of witness.objects.keys()) if (key.includes("/broken/")) witness.objects.delete(key);
    const countAt = async (time: number) => {
      hours = time;
      await tick(ctx);
      await ctx.workflow.idle();
      return (await store.backups()).backups.length;
    };

    expect([await countAt(0), await countAt(5), await countAt(7), await countAt(8)]).toEqual([1, 1, 2, 2]);
    await store.scheduleBackups(null);
    expect(await countAt(20)).toBe(2);
  });

  it("keeps its schedule when the tables are lost", async () => {
    const { store, ctx, journal, work } = await connected();
    await store.save("a", "1");
    await store.scheduleBackups(6);
    for (const table of [journal, work]) table.partitions.clear();

    await tick(ctx);
    await tick(ctx);
    await ctx.workflow.idle();

    expect(await store.backups()).toMatchObject({ everyHours: 6, backups: [{ generation: 1 }] });
  });
});

describe("a bundle", () => {
  it("is refused with any one byte of bundle.json changed, or one of any other file", async () => {
    const { store } = await connected();
    await store.save("note", "text");
    const path = newPath();
    await store.backupTo(path);

    for (const name of Object.keys(filesIn(path))) {
      const original = readFileSync(join(path, name));
      for (let index = 0; index < (name === "bundle.json" ? original.length : 1); index++) {
        writeFileSync(join(path, name), Buffer.from(original).fill(original[index] ^ 2, index, index + 1));
        await expect(store.restoreFrom(path)).rejects.toMatchObject({ category: "invalid", next: expect.any(String) });
      }
      writeFileSync(join(path, name), original);
    }
    expect(await store.restoreFrom(path)).toMatchObject({ added: 0 });
  });

  it("is refused by another store, even one with the same objects, and by one that does not exist", async () => {
    const { store, client } = await connected();
    const [path, twin] = [newPath(), client.store("twin")];
    for (const each of [store, twin]) await each.save("note", "text");
    await store.backupTo(path);
    await twin.backupTo(newPath());

    for (const other of [twin, client.store("absent")]) {
      await expect(other.restoreFrom(path, { salvage: true })).rejects.toMatchObject({ code: "other_store" });
    }
    expect(await client.stores()).toEqual(["s", "twin"]);
  });

  it("of a retired generation gives only its survivors, whatever its label says", async () => {
    const { store, forget, content, traces } = await stocked();
    const path = newPath();
    await store.backupTo(path);
    await forget("s", { ids: ["note"] });
    const survivors = await store.manifest();
    content.objects.clear();

    await expect(store.restoreFrom(path)).rejects.toMatchObject({ code: "generation_retired" });
    await expect(store.import(path)).rejects.toMatchObject({ code: "generation_retired" });
    expect(await store.restoreFrom(path, { salvage: true })).toMatchObject({ added: 2, forgotten: 1, generation: 2 });
    const descriptor = join(path, "bundle.json");
    writeFileSync(descriptor, readFileSync(descriptor, "utf8").replace('"generation":"1"', '"generation":"2"'));
    await expect(store.restoreFrom(path)).rejects.toMatchObject({ code: "invalid_bundle" });
    await expect(store.import(path)).rejects.toMatchObject({ code: "forgotten" });

    expect(await store.manifest()).toEqual(survivors);
    expect(traces("canary")).toEqual([]);
  });

  it("leaves a stream that has diverged as it is", async () => {
    const { store } = await connected();
    const { note, copy, report, chosen, accepted } = sample();
    const rival = decision(1, { selection: chosen.digest, key: "rival" });
    await store.import(await folderOf([note, copy, report, chosen, accepted]));

    const result = await store.import(await folderOf([note, copy, report, chosen, rival]));

    expect(result).toMatchObject({ added: 0, divergedStreams: 1, items: { diverged: [{ name: "reviews" }] } });
  });
});

it("salvaging every store goes on where it failed", async () => {
  const { client, content } = await connected();
  const [from, progressFile] = [scratchFolder(), newPath()];
  for (const name of ["a", "b", "c"]) {
    await client.store(name).save("note", name);
    await client.store(name).backupTo(join(from, name));
  }
  content.objects.clear();
  const statuses = async () => (await salvageAll(client, { from, progressFile })).map(({ status }) => status);

  renameSync(join(from, "b", "bundle.json"), join(from, "aside"));
  expect(await statuses()).toEqual(["salvaged", "failed", "salvaged"]);
  renameSync(join(from, "aside"), join(from, "b", "bundle.json"));
  expect(await statuses()).toEqual(["done-before", "salvaged", "done-before"]);

  expect(existsSync(progressFile)).toBe(false);
  expect(await client.store("b").check({ deep: true })).toMatchObject({ intact: true, objects: 1 });
});
