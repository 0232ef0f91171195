import { describe, expect, it, vi } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { createClient } from "../../../lib/client/client.ts";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import { PARTITIONS } from "../../../lib/kernel/ports/partitions.ts";
import { writing } from "../../../lib/store/access/access.ts";
import { connected } from "../transfer/fixtures.ts";

const DAMAGED = { code: "damaged" };
const DECISION = { key: "k", actor: "a", reason: "r", purpose: "p", expected: null };

async function withWrites() {
  const product = await connected();
  const { ctx, content, keys } = product;
  return {
    ...product,
    /** Runs a write and deletes the tail objects that it made. */
    async lose<T>(write: () => Promise<T>) {
      const before = new Set(keys("content"));
      const result = await write();
      for (const key of keys("content", "/tail/")) if (!before.has(key)) content.objects.delete(key);
      return result;
    },
    /** The store, from a process that has read nothing yet. */
    cold: () => createClient({ call: callInProcess({ ...ctx }, () => FOLDER_OWNER), close: async () => {} }).store("s"),
  };
}

describe("a recent write that is deleted from storage, and that no request has seen,", () => {
  it.each([
    ["a save", (store) => store.save("consent", "no")],
    [
      "a batch",
      async (store) =>
        (
          await store.saveMany([
            { id: "consent", content: "no" },
            { id: "x", content: "x" },
          ])
        )[0],
    ],
  ])("is damage and not an older value, if it is %s", async (_, write) => {
    const { store, lose, cold } = await withWrites();
    await store.save("consent", "yes");
    await store.save("other", "fine");

    const reference = await lose(() => write(store));

    await expect(cold().latest("consent")).rejects.toMatchObject(DAMAGED);
    await expect(cold().read(reference)).rejects.toMatchObject(DAMAGED);
    await expect(cold().list()[Symbol.asyncIterator]().next()).rejects.toMatchObject(DAMAGED);
    expect(await cold().latest("other")).toBeDefined();
    expect((await cold().doctor()).findings).toMatchObject([{ severity: "damaged", code: "content_lost" }]);
    expect(await cold().check()).toMatchObject({ intact: false, damaged: 1 });
  });

  it("is damage if it made an older revision the latest again", async () => {
    const { store, lose, cold } = await withWrites();
    await store.save("consent", "no");
    await store.save("consent", "yes");

    await lose(() => store.save("consent", "no"));

    await expect(cold().latest("consent")).rejects.toMatchObject(DAMAGED);
  });

  it("is damage if it was a stream's last decision", async () => {
    const { store, lose, cold } = await withWrites();
    const { id } = await store.accept("r", { ...DECISION, roots: [await store.save("a", "a")] });

    await lose(() => store.withdraw("r", { key: "w", actor: "a", reason: "r", expected: id }));

    await expect(cold().recall("r", { purpose: "p", eligible: true })).rejects.toMatchObject(DAMAGED);
  });

  it("is noticed if a replacement had carried it over", async () => {
    const { ctx, store, before, rested, lose, cold } = await withWrites();
    await store.save("early", "early");
    before("seal", () => store.save("late", "late"));
    await lose(async () => rested(await requestCleanup(ctx, "s", "operator")));

    await expect(cold().latest("late")).rejects.toMatchObject(DAMAGED);
  });

  it("is noticed by a busy process, whether it was written before that started or after", async () => {
    const { store, lose, cold } = await withWrites();
    await lose(() => store.save("before", "x"));
    const busy = cold();
    for (let n = 0; n < 20; n++) await busy.latest("other");
    await lose(() => busy.saveMany(["after", "too"].map((id) => ({ id, content: "x" }))));

    for (const id of ["before", "after"]) await expect(busy.latest(id)).rejects.toMatchObject(DAMAGED);
  });

  it("never lets a process that follows the tail give the value before it", async () => {
    const { lose, cold } = await withWrites();
    const busy = cold();
    await busy.save("k", "old");
    for (let n = 0; n < 20; n++) await busy.get("k");
    await lose(() => busy.save("k", "new"));

    const answer = await busy.get("k").then(
      (artifact) => artifact.text(),
      (error) => error.code,
    );
    expect(["new", "damaged"]).toContain(answer);
  });

  it("is mended by the same save", async () => {
    const { store, lose, cold } = await withWrites();
    await lose(() => store.save("a", "a"));

    await cold().save("a", "a");

    expect((await cold().doctor()).findings).toEqual([]);
  });

  it("blocks a Forget until an approver gives it up, and then leaves no note", async () => {
    const { store, lose, forget, rested, approveShown, work } = await withWrites();
    await store.save("kept", "kept");
    await lose(() => store.save("a", "a"));

    const blocked = await forget("s", { ids: ["a"] });
    expect(blocked).toMatchObject({ status: "blocked", blocker: DAMAGED });
    await store.includeDamage(blocked.id);

    expect((await rested(await approveShown(blocked))).status).toBe("complete");
    expect((await store.doctor()).findings).toEqual([]);
    expect(await work.query(PARTITIONS.imageNotes("s"))).toEqual([]);
  });
});

it("counts as lost in a restore the records of a deleted batch, unless the backup has them", async () => {
  const { store, lose } = await withWrites();
  const batch = (name: string) => store.saveMany([1, 2, 3, 4, 5, 6].map((n) => ({ id: `${name}/${n}`, content: "x" })));
  await lose(async () => {
    await batch("before");
    await store.backup();
    await batch("after");
  });

  expect(await store.restore("latest")).toMatchObject({ added: 6, lost: 6 });
});

it("acknowledges a save that cannot be noted", async () => {
  const { store, work, logs } = await withWrites();
  await store.create();
  vi.spyOn(work, "put").mockRejectedValue(new Error("The table is throttled."));

  const reference = await store.save("a", "a");

  expect(await store.latest("a")).toMatchObject(reference);
  expect(logs).toContainEqual(expect.objectContaining({ event: "write_not_noted" }));
});

it("has the next tick dispose of a write that landed in an image after its disposal", async () => {
  const { ctx, store, content, forget, traces } = await withWrites();
  await store.save("note", "canary");
  await tick(ctx);
  await tick(ctx);
  let isFirst = true;

  // Another process, which disposal cannot wait for.
  await writing({ ...ctx }, "s", async ({ site }) => {
    if (!isFirst) return;
    isFirst = false;
    await forget("s", { ids: ["note"] });
    await content.put(`${site.prefix}tail/late`, Buffer.from("canary"));
  });
  await tick(ctx);
  await ctx.workflow.idle();

  expect(traces("canary")).toEqual([]);
});
