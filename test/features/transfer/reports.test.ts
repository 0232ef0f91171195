import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { salvageAll } from "../../../lib/client/salvage-all.ts";
import { encodeRecords, WIRE_FORMAT } from "../../../lib/features/transfer/wire.ts";
import { collect, revision } from "../../kernel/graft/fixtures.ts";
import { certifyFolder } from "../../support/graft-folders.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { ADA, damageableStore, names } from "../backups/damaged-store.ts";
import { folderOf, newPath } from "./fixtures.ts";

/** Each takes a copy, and gives the way to restore it. */
const SOURCES = {
  async "a managed backup"(store) {
    await store.backup();
    return (options?) => store.restore("latest", options);
  },
  async "a bundle"(store) {
    const path = newPath();
    await store.backupTo(path);
    return (options?) => store.restoreFrom(path, options);
  },
};

const said = { key: "k", actor: "a", reason: "r", purpose: "p" };

describe.each(Object.entries(SOURCES))("restoring %s", (_, copyOf) => {
  it("names what it adds, repairs and loses, in the dry run as in the run", async () => {
    const { store, flip, content, keyOf } = await damageableStore();
    await store.save("mended", "fragile");
    await store.save("vanished", "fleeting");
    const restore = await copyOf(store);
    const order = await store.save("order", "three ladders");
    await store.save("invoice", "to pay", { dependencies: [order] });
    content.objects.delete(keyOf("fleeting"));
    for (const text of ["fragile", "three ladders"]) flip(text);

    const [dryRun, run] = [await restore({ dryRun: true }), await restore()];

    expect(run).toMatchObject({ added: 1, repaired: 1, lost: 1, unreadable: 0, dropped: 0 });
    expect([run.items.added, run.items.repaired, run.items.lost].map(names)).toEqual([
      ["vanished"],
      ["mended"],
      ["order"],
    ]);
    expect({ ...dryRun, dryRun: false, request: run.request }).toEqual(run);
  });

  it("cuts its lists at the limit, and not its counts", async () => {
    const { store, lose } = await damageableStore();
    for (const id of ["a", "b", "c"]) await store.save(id, id);
    const restore = await copyOf(store);
    lose();

    for (const dryRun of [true, false]) {
      expect(await restore({ dryRun, limit: 1 })).toMatchObject({ added: 3, items: { added: [{}], truncated: true } });
    }
  });

  it("deletes an unreadable object only when given its key, and names it until then", async () => {
    const { store, garble, keyOf, content } = await damageableStore();
    await store.save("old", "1");
    const restore = await copyOf(store);
    await store.save("new", "canary");
    const key = keyOf("canary");
    garble(key);

    expect((await restore({ dryRun: true })).items.unapproved).toEqual([key]);
    await expect(restore()).rejects.toMatchObject({
      code: "would_give_up",
      message: expect.stringContaining(key),
      next: expect.stringContaining("--give-up"),
    });
    await expect(restore({ giveUp: [ADA] })).rejects.toMatchObject({ code: "invalid_input" });
    expect(content.objects.has(key)).toBe(true);

    expect(await restore({ giveUp: [key] })).toMatchObject({ dropped: 1, items: { givenUp: [key], unapproved: [] } });
    expect(content.objects.has(key)).toBe(false);
  });
});

describe("salvaging a bundle", () => {
  /** The store goes back to before `fill`, and then forgets. Only the bundle has what `fill` saved. */
  async function forgottenWhileLost(fill, roots) {
    const product = await damageableStore();
    const { store, lose, forget } = product;
    await store.save("chat", "hello");
    await store.save("answer", "yes");
    await store.backup();
    await fill(store, await store.latest("chat"));
    const path = newPath();
    await store.backupTo(path);
    lose();
    await store.restore("latest");
    await forget("s", roots);
    return { ...product, path };
  }

  it("names from the folder what it leaves out, which the store never does", async () => {
    const fill = async (store, chat) => {
      const summary = await store.save("private-summary", "canary", { dependencies: [chat] });
      await store.accept("private-stream", { roots: [summary], expected: null, ...said });
    };
    const { store, path, traces, beforeCall } = await forgottenWhileLost(fill, { ids: ["chat"] });
    let staged: string[];
    beforeCall("restoreStaged", async () => {
      staged = ["private-", "canary", "hello"].flatMap(traces);
    });

    const dryRun = await store.restoreFrom(path, { salvage: true, dryRun: true });
    const run = await store.restoreFrom(path, { salvage: true });

    expect(run.forgotten).toBe(4);
    expect(names(run.items.leftOut.filter(({ kind }) => kind !== "selection"))).toEqual([
      "chat",
      "private-stream",
      "private-summary",
    ]);
    expect(dryRun.items).toEqual(run.items);
    expect([...staged, ...traces("private-")]).toEqual([]);
  });

  it("names what only the roots of a Forget reach, and without salvage says what to do", async () => {
    const fill = async (store) => {
      await store.save("letter", "canary", { about: [ADA] });
      await store.alias(ADA, ["customer-1"]);
    };
    const { store, path, traces } = await forgottenWhileLost(fill, { subject: "customer-1" });

    await expect(store.restoreFrom(path)).rejects.toMatchObject({
      code: "generation_retired",
      next: expect.stringContaining("--salvage"),
    });
    for (const dryRun of [true, false]) {
      expect(names((await store.restoreFrom(path, { salvage: true, dryRun })).items.leftOut)).toEqual(["letter"]);
    }

    expect(traces("canary")).toEqual([]);
  });

  it("bars the aliases of a person who was erased while the store had lost them", async () => {
    const { store, path } = await forgottenWhileLost((store) => store.alias(ADA, ["customer-1"]), { subject: ADA });

    await store.restoreFrom(path, { salvage: true });

    await expect(store.save("new", "", { about: ["customer-1"] })).rejects.toMatchObject({ code: "subject_erased" });
  });

  it("leaves no value current that one of its forgotten revisions had replaced", async () => {
    const fill = (store, chat) => store.save("answer", "no", { dependencies: [chat] });
    const { store, path } = await forgottenWhileLost(fill, { ids: ["chat"] });

    await store.restoreFrom(path, { salvage: true });

    expect(await store.latest("answer")).toBeUndefined();
  });

  it("takes no record for forgotten on the client's word", async () => {
    const { client } = await damageableStore();
    const { staging } = await client.call("startStaging", { store: "s", format: WIRE_FORMAT });
    const body = encodeRecords([{ ...revision("a", "1"), isForgotten: true }]);
    await client.call("stagePart", { store: "s", staging, part: 0 }, { body });

    await expect(client.call("restoreStaged", { store: "s", staging, parts: 1, salvage: true })).rejects.toMatchObject({
      code: "invalid_part",
    });
  });
});

it("salvaging every store gives up only the objects that it is told to", async () => {
  const { store, client, garble, keyOf } = await damageableStore();
  const options = { from: scratchFolder(), progressFile: newPath() };
  await store.create();
  await store.backupTo(join(options.from, "s"));
  await store.save("new", "canary");
  const key = keyOf("canary");
  garble(key);

  for (const dryRun of [true, false]) {
    expect(await salvageAll(client, { ...options, dryRun })).toMatchObject([
      { status: "failed", code: "would_give_up", message: expect.stringContaining(key) },
    ]);
  }
  expect(await salvageAll(client, { ...options, giveUp: [key] })).toMatchObject([{ report: { dropped: 1 } }]);
});

it("a plain import refuses to give anything up", async () => {
  const { store } = await damageableStore();

  await expect(store.import(await folderOf([]), { giveUp: ["key"] })).rejects.toMatchObject({ code: "invalid_input" });
});

describe("a store with a stub", () => {
  async function stubbed() {
    const product = await damageableStore();
    const { store, flip } = product;
    const prices = await store.save("prices", "survivor");
    await store.backup();
    const order = await store.save("order", "three ladders");
    const invoice = await store.save("invoice", "to pay", { dependencies: [order] });
    const first = await store.accept("billing", { roots: [prices], expected: null, ...said });
    await store.accept("billing", { roots: [invoice], expected: first.id, ...said, key: "k2" });
    flip("three ladders");
    return { ...product, order, report: await store.restore("latest") };
  }

  it.each(["export", "backupTo"])("refuses %s by name, unless told to omit what cannot go", async (method) => {
    const { store, order } = await stubbed();
    const path = newPath();

    await expect(store[method](path)).rejects.toMatchObject({
      code: "lost",
      message: expect.stringMatching(new RegExp(`order@${order.revision}.*invoice@.*stream billing`)),
      next: expect.stringContaining("--omit-lost"),
    });
    expect([existsSync(path), await collect(store.copies())]).toEqual([false, []]);
    const { omitted } = await store[method](path, { omitLost: true });

    expect(omitted).toMatchObject({
      count: 4,
      items: [{ name: "order" }, { name: "invoice" }, {}, { name: "billing" }],
    });
    const { inventory } = await certifyFolder(method === "export" ? path : join(path, "objects"));
    expect([inventory.revisions.map(({ id }) => id), inventory.decisions]).toEqual([["prices"], []]);
  });

  it("shows a caller who may only write no ids but their own", async () => {
    const { clientOf, report } = await stubbed();
    const writer = clientOf({ principal: "w", grants: [{ store: "s", role: "write" }], selfApproval: "never" });
    const folder = await folderOf([revision("mine", "1")]);

    for (const dryRun of [true, false]) {
      const { items } = await writer.store("s").import(folder, { dryRun });
      expect([names(items.added), items.lost]).toEqual([["mine"], [{ key: expect.any(String) }]]);
    }
    await expect(writer.call("intakeItems", { store: "s", request: report.request.id })).rejects.toMatchObject({
      code: "not_requester",
    });
  });
});
