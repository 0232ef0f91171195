import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { put, revision } from "../../kernel/graft/fixtures.ts";
import { certifyFolder } from "../../support/graft-folders.ts";
import { connected, folderOf, newPath } from "./fixtures.ts";

const bundle = async (store, path) => store.backupTo(path).then(() => path);
const objects = async (store, path) => join(await bundle(store, path), "objects");

const COPIES = {
  "a bundle": bundle,
  "a bundle's objects folder": objects,
  "a plain export": async (store, path) => store.export(path).then(() => path),
  async "a bundle whose scope was edited"(store, path) {
    const descriptor = join(await bundle(store, path), "bundle.json");
    writeFileSync(descriptor, readFileSync(descriptor, "utf8").replace('"scope":"s"', '"scope":"other"'));
    return path;
  },
  async "a bundle's objects without their save times"(store, path) {
    const folder = await objects(store, path);
    rmSync(join(folder, "content", (await certifyFolder(folder)).inventory.orphans[0].digest));
    return folder;
  },
  async "a bundle's objects with one more"(store, path) {
    const [folder, { digest, document, payload }] = [await objects(store, path), revision("added", "in Graft")];
    put(folder, `revisions/${digest}`, document);
    put(folder, `content/${sha256(payload)}`, payload);
    return folder;
  },
};

async function stocked() {
  const product = await connected();
  await product.store.save("note", "canary");
  await product.store.save("prices", "survivor");
  return { ...product, other: product.client.store("other") };
}

const RETIRED = { category: "refused", code: "generation_retired", next: expect.stringContaining("backup s --to") };

describe.each(Object.entries(COPIES))("%s, under another name", (_, copyOf) => {
  it("comes in while it is current", async () => {
    const { store, other } = await stocked();

    await other.import(await copyOf(store, newPath()));

    expect(await other.latest("note")).toBeDefined();
  });

  it("is refused once its store has forgotten something, whatever the options", async () => {
    const { store, other, client, forget, traces } = await stocked();
    const path = await copyOf(store, newPath());
    await forget("s", { ids: ["note"] });

    for (const options of [{}, { dryRun: true }, { salvage: true }, { withoutPeople: true }]) {
      await expect(other.import(path, options)).rejects.toMatchObject(RETIRED);
    }
    await expect(other.restoreFrom(path, { salvage: true })).rejects.toThrow();

    expect(await client.stores()).toEqual(["s"]);
    expect(traces("canary")).toEqual([]);
  });

  it("is refused after a Forget that only barred someone, until it is written again", async () => {
    const { store, other, forget } = await stocked();
    const path = await copyOf(store, newPath());
    expect(await forget("s", { subject: "stranger" })).toMatchObject({ results: [{ generation: 2 }] });

    await expect(other.import(path)).rejects.toMatchObject(RETIRED);
    await other.import(await copyOf(store, newPath()));

    expect(await other.latest("note")).toBeDefined();
  });
});

describe("a copy under another name", () => {
  it.each(["startStaging", "importStaged", "begin", "retire"])(
    "stays out if its store forgets before %s",
    async (moment) => {
      const { store, other, before, beforeCall, traces, ctx } = await stocked();
      const path = await bundle(store, newPath());
      (moment.includes("Stag") ? beforeCall : before)(moment, () => store.forget({ ids: ["note"] }, { approve: true }));

      await expect(other.import(path)).rejects.toMatchObject(RETIRED);

      await ctx.workflow.idle();
      expect(traces("canary")).toEqual([]);
    },
  );

  it("is known when the tables and the content are lost", async () => {
    const { store, other, forget, content, journal, work } = await stocked();
    const path = await objects(store, newPath());
    await forget("s", { ids: ["note"] });
    content.objects.clear();
    for (const table of [journal, work]) table.partitions.clear();

    await expect(other.import(path)).rejects.toMatchObject(RETIRED);
  });

  it("comes in if a store with the same objects wrote it too, and has forgotten nothing", async () => {
    const { store, other, client, forget } = await stocked();
    const [path, twinPath] = [newPath(), newPath()];
    await store.export(path);
    await other.import(path);
    await other.export(twinPath);
    await forget("s", { ids: ["note"] });

    expect(await client.store("third").import(twinPath)).toMatchObject({ added: 2 });
  });

  it("is not mistaken for an empty folder", async () => {
    const { store, client, forget } = await connected();
    await store.create();
    await store.export(newPath());
    await forget("s", { subject: "stranger" });

    expect(await client.store("other").import(await folderOf([]))).toMatchObject({ added: 0 });
  });
});
