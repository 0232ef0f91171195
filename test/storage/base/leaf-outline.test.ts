import { describe, expect, it, vi } from "vitest";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { evictWhere } from "../../../lib/storage/catalog/cache.ts";
import { ROW_BYTES } from "../../../lib/storage/catalog/catalog.ts";
import { connected } from "../../features/transfer/fixtures.ts";

const times = (length: number) => Array.from({ length }, (_, index) => index);
const idOf = (n: number) => `note/é-${String(n).padStart(3, "0")}`;
const IDS = 150;
/** It has revisions in several pieces, and in more than one leaf. */
const BUSY = idOf(70);

/** The process has looked in every leaf, and its cache has lost them all. */
async function outlined() {
  const world = await connected({ tuning: { ...DEFAULT_TUNING, catalogBlockRows: 100 } });
  const { store, ctx } = world;
  const references = await store.saveMany(times(IDS).map((n) => ({ id: idOf(n), content: `text ${n}` })));
  references.push(...(await store.saveMany(times(80).map((n) => ({ id: BUSY, content: `again ${n}` })))));
  await store.cleanup();
  await store.getMany(times(IDS).map(idOf));
  evictWhere(ctx, () => true);
  return { ...world, references };
}

/** The key and range of the last request for rows. */
const rowsRead = (get) => get.mock.calls.findLast(([, range]) => range && range.length % ROW_BYTES === 0);

describe("an id in a leaf that has left the cache", () => {
  it("is found as before, with all its revisions", async () => {
    const { store, references } = await outlined();
    const texts = (await store.getMany([...times(IDS).map(idOf), `${idOf(3)}x`])).map((each) => each?.text());
    expect(texts).toEqual([...times(IDS).map((n) => (idOf(n) === BUSY ? "again 79" : `text ${n}`)), undefined]);
    expect((await store.readMany(references)).map(({ reference }) => reference)).toEqual(references);
    expect(await store.delete(BUSY)).toEqual({ deleted: 81 });
  });

  it("costs one read of 32 rows, and one of its record", async () => {
    const { store, content } = await outlined();
    await store.get(idOf(0));
    const get = vi.spyOn(content, "get");
    await store.get(idOf(40));
    expect([get.mock.calls.length, rowsRead(get)[1].length]).toEqual([2, 32 * ROW_BYTES]);
  });

  it.each([
    [
      "changed",
      (objects, key, { offset }) => objects.get(key).fill(1, offset + 3 * ROW_BYTES, offset + 3 * ROW_BYTES + 8),
    ],
    ["cut short", (objects, key, { offset }) => objects.set(key, objects.get(key).subarray(0, offset + ROW_BYTES))],
    ["missing", (objects, key) => objects.delete(key)],
  ])("is damaged, and not absent, if the leaf is %s", async (_, damage) => {
    const { store, content } = await outlined();
    const get = vi.spyOn(content, "get");
    await store.get(idOf(40));
    const [key, range] = rowsRead(get);
    damage(content.objects, key, range);
    await expect(store.get(idOf(40))).rejects.toMatchObject({ code: "damaged" });
  });
});
