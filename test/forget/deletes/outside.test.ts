import { describe, expect, it } from "vitest";
import { verifyReceipt } from "../../../lib/features/receipts/verify.ts";
import { answering, destination } from "../../features/outside/destination.ts";
import { deletingWorld } from "../../support/deleting.ts";

async function story() {
  const world = await deletingWorld();
  const { store, ctx } = world;
  const index = await destination((url) => store.addDestination("index", url));
  const saveKeyed = async (id) => (await store.keysOf([await store.save(id, `text of ${id}`)]))[0];
  const receiptOf = async (request) => {
    const [{ jws }] = await store.receipts(request);
    return verifyReceipt(jws, { keys: [await ctx.keys.publicKey()] });
  };
  return { ...world, index, saveKeyed, receiptOf };
}

describe("a deletion pass", () => {
  it("calls destinations once for each pass, in order with the Forgets", async () => {
    const { store, index, saveKeyed, receiptOf } = await story();
    const keys = [];
    for (const id of ["a", "b", "c", "d"]) keys.push(await saveKeyed(id));

    await store.delete("a");
    const { deletionPass } = await store.cleanup();
    await store.delete("b");
    await store.cleanup();
    await store.forget({ ids: ["c"] }, { approve: true });
    await store.delete("d");
    await store.cleanup();
    await store.cleanup();

    expect(index.purges.map(({ generation, keys }) => [generation, ...keys])).toEqual([
      [1, keys[0]],
      [1, keys[1]],
      [2, keys[2]],
      [2, keys[3]],
    ]);
    expect(new Set(index.calls).size).toBe(4);
    expect((await receiptOf(deletionPass)).verified.acknowledgedBy).toEqual(["index"]);
  });

  it("tells a destination nothing from before it was added", async () => {
    const { store, saveKeyed } = await story();
    await saveKeyed("a");
    await store.delete("a");
    await store.cleanup();
    const late = await destination((url) => store.addDestination("late", url));
    const key = await saveKeyed("b");

    await store.delete("b");
    await store.cleanup();

    expect(late.keys()).toEqual([key]);
  });

  it("is not complete while a destination is down, and neither is a Forget of what it removed", async () => {
    const { store, index, saveKeyed, passes } = await story();
    const key = await saveKeyed("a");
    await store.delete("a");
    index.fault = answering(403);

    await expect(store.cleanup()).rejects.toMatchObject({ code: "destination_unavailable" });
    await expect(store.forget({ ids: ["a"] }, { approve: true })).rejects.toMatchObject({
      code: "destination_unavailable",
    });

    index.fault = undefined;
    const [pass] = await passes();
    expect(await store.waitFor(await store.retry(pass.id))).toMatchObject({ status: "complete" });
    expect(index.keys()).toEqual([key]);
  });

  it("leaves a task for a manual destination, and lists the copies of its own generation", async () => {
    const { store, saveKeyed, receiptOf } = await story();
    await store.addDestination("paper");
    await saveKeyed("a");
    const copy = await store.recordCopy();
    await store.delete("a");

    const { deletionPass } = await store.cleanup();
    const forget = await store.forget({ ids: ["a"] }, { approve: true });

    expect((await receiptOf(deletionPass)).stays.outsideCopies.listed).toMatchObject([
      { id: copy.id },
      { kind: "manual", destination: "paper" },
    ]);
    expect((await receiptOf(forget)).stays.outsideCopies).toMatchObject({ listed: [{ id: copy.id }], otherTasks: 1 });
  });
});
