import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { collect, put, revision } from "../../kernel/graft/fixtures.ts";
import { AGREEMENT } from "../evidence/signing.ts";
import { connected, folderOf, newPath } from "./fixtures.ts";

const WITHOUT = { withoutPeople: true };
const ids = async (items) => (await collect<{ id: string }>(items)).map(({ id }) => id);

/** A store that used `about`, and its bundle. */
async function peopled() {
  const product = await connected();
  const { store } = product;
  const template = await store.save("template", "Dear");
  const letter = await store.save("letter", "canary", { about: ["ada@example.com"], dependencies: [template] });
  const summary = await store.save("summary", "short", { dependencies: [letter] });
  await store.save("blank", "form", { dependencies: [template] });
  await store.alias("ada@example.com", ["customer-1"]);
  const said = { expected: null, key: "k", actor: "a", reason: "r", purpose: "p" };
  const decision = await store.accept("reviews", { roots: [summary], ...said });
  const path = newPath();
  await store.backupTo(path);
  return { ...product, path, summary, decision };
}

describe("a bundle whose whole installation is lost", () => {
  it("is refused by restore and by import, and both name the way in", async () => {
    const { path } = await peopled();
    const { store, client } = await connected();
    const next = expect.stringContaining("--without-people");

    await expect(store.restoreFrom(path)).rejects.toMatchObject({ code: "unknown_store", next });
    await expect(store.import(path)).rejects.toMatchObject({ code: "reserved_id", next });
    expect(await client.stores()).toEqual([]);
    await store.create();
    await expect(store.import(path)).rejects.toMatchObject({ code: "reserved_id", next });
  });

  it("gives its artifacts and streams unchanged, and lists as unattributed all that was someone's", async () => {
    const { path, summary, decision } = await peopled();
    const { store } = await connected();

    const { request: _none, ...dryRun } = await store.import(path, { ...WITHOUT, dryRun: true });
    const report = await store.import(path, WITHOUT);

    expect(report.withoutPeople).toEqual({
      people: 1,
      unattributed: 2,
      leftOut: [
        { kind: "revision", name: expect.stringMatching(/^forgetgate\/subject\//), revision: expect.any(String) },
      ],
    });
    expect(report).toMatchObject({ added: dryRun.added, withoutPeople: dryRun.withoutPeople });
    const listed = ({ items }) => items.added.map(({ name, revision }) => `${name}@${revision}`).sort();
    expect(listed(dryRun)).toEqual(listed(report));
    expect((await store.read(summary)).text()).toBe("short");
    expect(await store.history("reviews")).toMatchObject([{ id: decision.id }]);
    expect(await ids(store.unattributed())).toEqual(["blank", "letter", "summary", "template"]);
    expect(await store.person("ada@example.com")).toMatchObject({ status: "unknown" });
    expect(await store.check({ deep: true })).toMatchObject({ intact: true });
  });

  it("stays unattributed through a backup of the new store, and through a second loss", async () => {
    const [{ store, content }, third] = [await connected(), await connected()];
    await store.import((await peopled()).path, WITHOUT);
    const path = newPath();
    await store.backupTo(path);
    content.objects.clear();

    await store.restoreFrom(path);
    expect(await third.store.import(path, WITHOUT)).toMatchObject({ withoutPeople: { leftOut: [] } });

    for (const each of [store, third.store]) expect(await ids(each.unattributed())).toContain("summary");
  });

  it("leaves out signed records, by name", async () => {
    const { store: old } = await peopled();
    const { id } = await old.documents.create(AGREEMENT);
    const path = newPath();
    await old.backupTo(path);
    const { store, traces } = await connected();

    const { withoutPeople } = await store.import(path, WITHOUT);

    expect(withoutPeople.leftOut.map(({ name }) => name)).toContain(`forgetgate/evidence/${id}/0001`);
    expect(traces(id)).toEqual([]);
  });
});

describe("an import without people", () => {
  it.each([{ ids: ["letter"] }, { subject: "ada@example.com" }])(
    "is refused once the store forgot %j",
    async (roots) => {
      const { path } = await peopled();
      const { store, forget } = await connected();
      await store.import(path, WITHOUT);
      await forget("s", roots);

      for (const salvage of [false, true]) {
        await expect(store.import(path, { ...WITHOUT, salvage })).rejects.toMatchObject({ code: "forgotten" });
      }
    },
  );

  it("is refused if the store erases someone while it runs", async () => {
    const { path } = await peopled();
    const { store, forget, beforeCall, traces } = await connected();
    await store.create();
    beforeCall("stagePart", () => forget("s", { subject: "ada@example.com" }));

    await expect(store.import(path, WITHOUT)).rejects.toMatchObject({ code: "forgotten" });
    expect(traces("canary")).toEqual([]);
  });

  it("is refused by the store that wrote the copy", async () => {
    const { store, path } = await peopled();

    await expect(store.import(path, WITHOUT)).rejects.toMatchObject({ code: "own_copy" });
  });

  it("knows even a changed export by its people, once one of them is erased", async () => {
    const { store, client, forget } = await peopled();
    const path = newPath();
    await store.export(path);
    put(path, join("content", sha256("more")), "more");
    await forget("s", { subject: "customer-1" });

    await expect(client.store("other").import(path, WITHOUT)).rejects.toMatchObject({ code: "generation_retired" });
  });

  it("takes in no other reserved revision, and needs the role restore", async () => {
    const { store, clientOf } = await connected();
    const folder = await folderOf([revision("forgetgate/evidence/doc_1/0001", "forged"), revision("plain", "1")]);
    const writer = clientOf({ principal: "w", grants: [{ store: "s", role: "write" }], selfApproval: "never" });

    await expect(writer.store("s").import(folder, WITHOUT)).rejects.toMatchObject({ code: "role_missing" });
    expect(await store.import(folder, WITHOUT)).toMatchObject({ added: 1 });
  });
});
