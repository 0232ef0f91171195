import fc from "fast-check";
import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { allPages } from "../../lib/kernel/common/all-pages.ts";
import { countRevisions } from "../../lib/store/reads/count.ts";
import { listRevisions } from "../../lib/store/reads/list.ts";
import { connected } from "../features/transfer/fixtures.ts";

/** More rows than one call of a search looks at, on both sides of Forgetgate's own ids. */
async function filled() {
  const world = await connected();
  const items = Array.from({ length: 400 }, (_, turn) => ({
    id: `${["Chat", "note", "Straße"][turn % 3]}/${turn % 110}`,
    content: `${turn}`,
    about: [`user-${turn % 7}`],
  }));
  await world.store.saveMany(items.slice(0, 350));
  await world.store.cleanup();
  await world.store.saveMany(items.slice(350));
  return world;
}

it("gives, with any filter, the same part of a plain listing, and counts it", async () => {
  const { ctx, store } = await filled();
  await store.delete({ prefix: "note/2" });
  const all = await collect(store.list());
  const queries = fc.record({
    prefix: fc.constantFrom("", "f", "note/"),
    contains: fc.constantFrom(undefined, "hAT/1", "strasse/10", "/7", "SUBJECT", "absent"),
    internal: fc.constantFrom(undefined, false),
  });
  const options = fc.record({ latest: fc.boolean(), reverse: fc.boolean(), limit: fc.constantFrom(37, 1000) });

  const property = fc.asyncProperty(queries, options, async (query, { latest, reverse, limit }) => {
    const matching = all
      .map((item, index) => (all[index + 1]?.id === item.id ? item : { ...item, current: true }))
      .filter(({ id }) => id.startsWith(query.prefix) && (query.internal !== false || !id.startsWith("forgetgate/")))
      .filter(({ id }) => id.toUpperCase().includes(query.contains?.toUpperCase() ?? ""));
    const wanted = matching.filter((item) => !latest || item.current);
    const pages = allPages((after) =>
      listRevisions(ctx, store.name, { ...query, latest, reverse, limit, after, markCurrent: true }),
    );
    expect(await collect(pages)).toEqual(reverse ? wanted.toReversed() : wanted);
    const ids = matching.filter((item) => item.current).length;
    expect(await store.count(query)).toMatchObject({ ids, revisions: matching.length });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

it("looks at a bounded stretch in each call", async () => {
  const { ctx, store } = await filled();

  const search = await listRevisions(ctx, store.name, { contains: "absent" });
  const counted = await countRevisions(ctx, store.name);

  expect(search).toMatchObject({ items: [], next: { id: expect.any(String) } });
  expect(counted.next).toEqual(search.next);
  expect(counted.revisions).toBeLessThan(130);
});

it("counts deleted revisions apart until their bytes go, and never by a search", async () => {
  const { store } = await connected();
  for (const content of ["a", "b"]) await store.save("gone", content);
  await store.save("kept", "c");
  await store.delete("gone");

  expect(await store.count()).toEqual({ ids: 1, revisions: 1, deleted: 2 });
  expect(await store.count({ contains: "gone" })).toEqual({ ids: 0, revisions: 0 });
  await store.cleanup();
  expect(await store.count()).toEqual({ ids: 1, revisions: 1, deleted: 0 });
});

it("marks no revision as current once the latest is forgotten", async () => {
  const { store } = await connected();
  await store.save("note", "old");
  const latest = await store.save("note", "new");
  const marks = async () => (await collect(store.list({ id: "note", markCurrent: true }))).map((item) => item.current);

  expect(await marks()).toEqual([undefined, true]);
  await store.forget({ revisions: [latest] }, { approve: true });
  expect(await marks()).toEqual([undefined]);
  await expect(collect(store.list({ id: "note", contains: "n" }))).rejects.toMatchObject({ code: "invalid_input" });
});
