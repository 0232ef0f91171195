import fc from "fast-check";
import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { allPages } from "../../lib/kernel/common/all-pages.ts";
import { poolKindOf } from "../../lib/storage/layout.ts";
import { listRevisions } from "../../lib/store/reads/list.ts";
import { saveMany } from "../../lib/store/saves/save.ts";
import { connected } from "../features/transfer/fixtures.ts";
import { largeStore } from "../forget/large/large-store.ts";

const idsOf = async (listing) => (await collect<{ id: string }>(listing)).map(({ id }) => id);
const times = (length: number) => [...Array(length).keys()];

it("gives, with any options and in pages of any size, the same part of a plain listing", async () => {
  const { ctx, cleanUp, runs } = await largeStore({ catalogBlockRows: 3 });
  const ids = ["a", "a/1", "a/2", "a/2/x", "a0", "b/\uFF5E", "b/\u{1F600}", "c"];
  let serial = 0;
  for (const count of [120, 40, 12, 9]) {
    if (serial > 0) await cleanUp();
    const drawn = fc.sample(fc.constantFrom(...ids), { seed: count, numRuns: count });
    await saveMany(
      ctx,
      "s",
      drawn.map((id) => ({ id, payload: `${serial++}` })),
    );
  }
  expect(await runs()).toHaveLength(3);
  const all = (await listRevisions(ctx, "s")).items;
  const queries = fc.record({
    range: fc.oneof(
      fc.record({ prefix: fc.constantFrom("", "a/", "b/", "0", "b", "z", ...ids) }),
      fc.record({ id: fc.constantFrom("a/", ...ids) }),
    ),
    latest: fc.boolean(),
    reverse: fc.boolean(),
    limit: fc.constantFrom(1, 2, 7, 1000),
  });

  const property = fc.asyncProperty(queries, async ({ range, ...options }) => {
    const inRange = all.filter(({ id }) => ("id" in range ? id === range.id : id.startsWith(range.prefix)));
    const wanted = inRange.filter(({ id }, index) => !options.latest || inRange[index + 1]?.id !== id);
    const pages = allPages((after) => listRevisions(ctx, "s", { ...range, ...options, after }));
    expect(await collect(pages)).toEqual(options.reverse ? wanted.toReversed() : wanted);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

it("gives no latest revision of an id whose latest was forgotten or deleted", async () => {
  const { store } = await connected();
  for (const id of ["t/1", "t/2", "t/3", "t/4"]) await store.save(id, "old");
  await store.forget({ revisions: [await store.save("t/4", "new")] }, { approve: true });
  await store.delete("t/3");
  const last = () => idsOf(store.list({ prefix: "t/", latest: true, reverse: true, limit: 1 }));

  expect(await last()).toEqual(["t/2"]);
  await store.cleanup();
  expect(await idsOf(store.list({ latest: true }))).toEqual(["t/1", "t/2"]);
  await store.save("t/3", "old");
  expect(await last()).toEqual(["t/3"]);
});

it("caps the total over several pages, and refuses a limit that is no count", async () => {
  const { store } = await connected();
  await store.saveMany(times(1100).map((number) => ({ id: `${1000 + number}`, content: "a" })));

  const ids = await idsOf(store.list({ reverse: true, limit: 1001 }));

  expect([ids.length, ids[0], ids.at(-1)]).toEqual([1001, "2099", "1099"]);
  expect(await idsOf(store.list({ limit: 0 }))).toEqual([]);
  for (const limit of [-1, 1.5, Number.NaN])
    await expect(idsOf(store.list({ limit }))).rejects.toThrow("The limit must be a whole number");
});

it("finds no current values in a store that does not exist, and creates none", async () => {
  const { store } = await connected();

  expect(await idsOf(store.list({ prefix: "t/", latest: true }))).toEqual([]);
  await expect(idsOf(store.list({ prefix: "t/" }))).rejects.toMatchObject({ code: "unknown_store" });
});

it("reads one leaf of each run for the last id of a long range, and nothing when it is warm", async () => {
  const { ctx, content, cleanUp, measure, runs } = await largeStore({ catalogBlockRows: 16 });
  for (const [run, count] of [2000, 500, 100].entries()) {
    await saveMany(
      ctx,
      "s",
      times(count).map((turn) => ({ id: `t/${1000 + turn}/${run}`, payload: "a" })),
    );
    await cleanUp();
  }
  expect(await runs()).toHaveLength(3);
  const last = async () => {
    const { items } = await listRevisions(ctx, "s", { prefix: "t/1", latest: true, reverse: true, limit: 1 });
    expect(items).toMatchObject([{ id: "t/1999/0" }]);
  };

  const kinds = [...(await measure(last)).content.touched].map(poolKindOf);

  expect(kinds.filter((kind) => kind === "leaf")).toHaveLength(3);
  expect(kinds.filter((kind) => kind && kind !== "leaf" && kind !== "node")).toEqual([]);
  content.get = () => Promise.reject(new Error("A warm listing reads no object."));
  await last();
});

it("skips the leaves that hold only older revisions of an id", async () => {
  const { ctx, cleanUp, measure } = await largeStore({ catalogBlockRows: 16 });
  const saved = await saveMany(
    ctx,
    "s",
    times(2000).map((number) => ({ id: "counter", payload: `${number}` })),
  );
  await cleanUp();

  const { content } = await measure(async () =>
    expect((await listRevisions(ctx, "s", { latest: true })).items).toMatchObject([saved.at(-1)]),
  );

  // Of 125. At each level it follows the newest part, and the last, since nothing says where that one ends.
  expect([...content.touched].filter((key) => poolKindOf(key) === "leaf").length).toBeLessThanOrEqual(4);
});
