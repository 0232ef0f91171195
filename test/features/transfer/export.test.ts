import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { listOutsideCopies } from "../../../lib/features/outside/copies.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { filesIn, put, revision, selection } from "../../kernel/graft/fixtures.ts";
import { describeClients } from "../../support/clients.ts";
import { certifyFolder } from "../../support/graft-folders.ts";
import { connected, folderOf, newPath } from "./fixtures.ts";

const idsIn = async (path: string) => (await certifyFolder(path)).inventory.revisions.map(({ id }) => id).sort();

describeClients("an export", ({ newStore }) => {
  it("carries awkward ids and large payloads through a replacement and into another store", async () => {
    const [store, other] = [newStore(), newStore()];
    const ids = ["Ö", "a+b", "a%2Fb", "what?", "../up", "two words", "a/b", '"</q>'];
    for (const id of ids) await store.save(id, `about ${id}`);
    await store.cleanup();
    await store.save("large", randomBytes(3 * 2 ** 20));
    const path = newPath();

    const { manifest } = await store.export(path);
    await other.import(path);

    expect(await idsIn(path)).toEqual([...ids, "large"].sort());
    expect([(await store.manifest()).id, (await other.manifest()).id]).toEqual([manifest, manifest]);
  });
});

describe("an export", () => {
  it("is an outside copy before its first byte, and leaves later writes out", async () => {
    const { store, ctx, beforeCall } = await connected();
    await store.save("early", "1");
    const path = newPath();
    let listed: unknown;
    beforeCall("exportPage", async () => {
      listed = (await listOutsideCopies(ctx, "s")).items;
      await store.save("late", "2");
    });

    const { copy } = await store.export(path);

    expect(listed).toMatchObject([{ id: copy, kind: "export", generation: 1 }]);
    expect(await idsIn(path)).toEqual(["early"]);
  });

  it.each(["exportPage", "exportPayload", "closeExport"])(
    "starts again when a Forget comes before %s",
    async (call) => {
      const { store, forget, beforeCall } = await connected();
      await store.save("goes", "canary".repeat(200));
      await store.save("stays", "x".repeat(2000));
      const path = newPath();
      beforeCall(call, () => forget("s", { ids: ["goes"] }));

      expect(await store.export(path)).toMatchObject({ generation: 2 });
      expect(await idsIn(path)).toEqual(["stays"]);
      expect(readdirSync(dirname(path))).toEqual(["copy"]);
    },
  );

  it("carries a document that is longer than one answer", async () => {
    const { store } = await connected();
    const revisions = Array.from({ length: 100 }, (_, n) => revision(`r${n}`, ""));
    const folder = await folderOf([...revisions, selection(revisions, revisions)]);
    const path = newPath();

    await store.import(folder);
    await store.export(path);

    expect(filesIn(path)).toEqual(filesIn(folder));
  });

  it("leaves nothing when the store is damaged, not even an outstanding copy", async () => {
    const { store, ctx, corrupt } = await connected();
    await store.save("note", "fragile".repeat(200));
    corrupt("content", "fragile");
    const path = newPath();

    await expect(store.export(path)).rejects.toMatchObject({ code: "damaged" });
    expect(readdirSync(dirname(path))).toEqual([]);
    expect((await listOutsideCopies(ctx, "s", { outstanding: true })).items).toEqual([]);
  });

  it.each(["exportPage", "exportPayload"])("leaves nothing when it is stopped before %s", async (call) => {
    const { store, ctx, beforeCall } = await connected();
    await store.save("large", "x".repeat(2000));
    const [path, stop] = [newPath(), new AbortController()];
    beforeCall(call, async () => stop.abort());

    await expect(store.backupTo(path, { signal: stop.signal })).rejects.toMatchObject({ name: "AbortError" });
    expect(readdirSync(dirname(path))).toEqual([]);
    expect((await listOutsideCopies(ctx, "s", { outstanding: true })).items).toEqual([]);
  });

  it("refuses the current folder as its destination", async () => {
    const { store } = await connected();

    await expect(store.export(".")).rejects.toMatchObject({ code: "invalid_destination" });
  });

  it("can be abandoned only by its taker", async () => {
    const { store, clientOf } = await connected();
    await store.create();
    const { copy } = await store.export(newPath());
    const reader = clientOf({ principal: "r", grants: [{ store: "s", role: "read" }], selfApproval: "never" });

    await expect(reader.call("abandonExport", { store: "s", copy })).rejects.toMatchObject({ code: "not_own_export" });
  });

  it("neither touches nor records a destination that is in use", async () => {
    const { store, ctx } = await connected();
    await store.create();
    const path = newPath();
    put(path, "mine", "keep");

    await expect(store.export(path)).rejects.toMatchObject({ code: "destination_exists" });
    expect(readdirSync(path)).toEqual(["mine"]);
    expect((await listOutsideCopies(ctx, "s")).items).toEqual([]);
  });
});

it("an export holds back the cleanup of a long tail, but not of a very long one", async () => {
  const { store, beforeCall } = await connected({
    tuning: { ...DEFAULT_TUNING, longTail: 4, cleanupPauseMilliseconds: 0 },
  });
  const saveMore = async (from, count) => {
    for (let index = from; index < from + count; index++) await store.save(`busy/${index}`, "text");
  };
  await store.save("first", "text");
  beforeCall("exportPage", () => saveMore(0, 20));

  await store.export(newPath());

  expect(await collect(store.requests())).toEqual([]);
  await saveMore(20, 20);
  expect((await collect(store.requests())).at(-1)).toMatchObject({ requestedBy: "policy:long-tail" });
});
