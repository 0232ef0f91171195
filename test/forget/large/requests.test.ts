import { setImmediate } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { resolveRoots } from "../../../lib/forget/planner/resolve-roots.ts";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { largeStore, personOf } from "./large-store.ts";

/** The keys that are read from a bucket from now on, with repeats. */
function readsOf(bucket) {
  const get = vi.spyOn(bucket, "get");
  onTestFinished(() => get.mockRestore());
  return (): string[] => get.mock.calls.map(([key]) => key);
}

describe("a Forget whose steps share no cache", () => {
  async function previewed() {
    const store = await largeStore();
    await store.age(20, 3);
    Object.assign(store.ctx, { runsEveryStep: false });
    for (const step of ["preview", "begin", "seal"] as const) store.before(step, async () => store.dropCaches());
    const request = await store.rested(await fileRequest(store.ctx, "s", { subject: personOf(7) }, "requester"));
    const storedReads = () => store.content.keysBelow("images/").filter((key) => key.includes("/reads/"));
    /** Completes the Forget, and counts its reads of the index parts, nodes and leaves that the store had before. */
    async function finish() {
      const base = new Set(store.content.keysBelow("packs/").filter((key) => poolKindOf(key) !== "pack"));
      const reads = readsOf(store.content);
      const { status, results } = await store.rested(await store.approveShown(request));
      expect([status, results[0].counts.revisions]).toEqual(["complete", 4]);
      expect([store.traces("note/7/"), storedReads()]).toEqual([[], []]);
      const repeated = reads().filter((key) => base.has(key));
      return {
        reads: repeated.length,
        objects: new Set(repeated.filter((key) => poolKindOf(key) !== "index")).size,
        indexReads: repeated.filter((key) => poolKindOf(key) === "index").length,
      };
    }
    return { ...store, storedReads, finish };
  }

  it("reads the base only for its preview, and leaves nothing of what it has read", async () => {
    const { finish } = await previewed();
    expect(await finish()).toMatchObject({ reads: 0 });
  });

  it("reads the base again if what the preview left has been changed", async () => {
    const { content, storedReads, finish } = await previewed();
    const [key] = storedReads();
    const text = content.objects.get(key).toString("latin1");
    const changed = text.replace(/:\[\d+\]/g, (values) => ":[]".padEnd(values.length));
    expect(changed).not.toBe(text);
    content.objects.set(key, Buffer.from(changed, "latin1"));

    expect((await finish()).indexReads).toBeGreaterThan(0);
  });

  it("reads each node and leaf once more if the image has been replaced since its preview", async () => {
    const { saveNotes, cleanUp, storedReads, finish } = await previewed();
    await saveNotes([1]);
    await cleanUp();
    expect(storedReads()).toEqual([]);

    const { reads, objects, indexReads } = await finish();

    expect([objects > 0, reads - indexReads]).toEqual([true, objects]);
  });
});

it("writes no index for a Forget with an empty tail, however small the newest run is", async () => {
  const { age, saveNotes, cleanUp, runs, measure, erase } = await largeStore({ smallPackBytes: 4096 });
  await age(20, 3);
  await saveNotes([7, 8]);
  await cleanUp();
  expect((await runs()).at(-1).rows).toBe(2);

  const { content } = await measure(() => erase(7));

  expect([...content.written.keys()].filter((key) => poolKindOf(key) === "index")).toEqual([]);
});

it("lists the recent writes no more often for 80 ids as roots than for 20", async () => {
  const { ctx, content, age, saved } = await largeStore();
  await age(40, 2);
  const list = vi.spyOn(content, "list");
  async function listingsFor(count: number) {
    list.mockClear();
    await resolveRoots({ ...ctx, seesEveryWrite: false }, "s", { ids: saved.slice(0, count).map(({ id }) => id) });
    return list.mock.calls.length;
  }
  expect(await listingsFor(80)).toBe(await listingsFor(20));
});

describe("a Forget in a process that sees every write", () => {
  it("keeps few leaves in flight however many it rewrites, so that saves do not queue behind them", async () => {
    const { content, age, saved, forget, dropCaches } = await largeStore();
    await age(60, 4);
    const leaves = { open: 0, most: 0 };
    for (const method of ["get", "put"]) {
      const real = content[method].bind(content);
      content[method] = async (key, ...rest) => {
        if (poolKindOf(key) !== "leaf") return real(key, ...rest);
        leaves.most = Math.max(leaves.most, ++leaves.open);
        await setImmediate();
        return real(key, ...rest).finally(() => leaves.open--);
      };
    }
    dropCaches();

    const ids = saved.filter((_, index) => index % 5 === 0).map(({ id }) => id);
    expect((await forget("s", { ids })).status).toBe("complete");

    expect(leaves.most).toBeLessThanOrEqual(16);
  });

  it("reads each node that it writes once, and looks for its request in the witness once", async () => {
    const { content, witness, age, erase } = await largeStore();
    await age(20, 3);
    const before = new Set(content.keysBelow("packs/"));
    const [contentReads, witnessReads] = [readsOf(content), readsOf(witness)];

    const { id } = await erase(7);

    const isNewNode = (key: string) => !before.has(key) && ["node", "tableNode"].includes(poolKindOf(key));
    const nodes = content.keysBelow("packs/").filter(isNewNode);
    expect(nodes.length).toBeGreaterThan(0);
    expect(contentReads().filter(isNewNode).sort()).toEqual(nodes);
    expect(witnessReads().filter((key) => key.includes(id))).toHaveLength(1);
  });
});
