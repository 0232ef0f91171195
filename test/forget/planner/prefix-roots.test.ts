import { describe, expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { connected, newPath } from "../../features/transfer/fixtures.ts";
import { TINY } from "../../support/installation.ts";
import { largeStore } from "../large/large-store.ts";

describe.each([
  ["a small store", Infinity],
  ["a large store", 0],
])("a prefix as a root, in %s,", (_, wholeReadBytes) => {
  async function storeWith(...ids: string[]) {
    const world = await connected({ tuning: { ...TINY, wholeReadBytes } });
    const { store } = world;
    const put = (...more: string[]) => store.saveMany(more.map((id) => ({ id, content: `text ${Math.random()}` })));
    const references = await put(...ids);
    await store.cleanup();
    const left = async () =>
      (await collect(store.list())).map(({ id }) => id).filter((id) => !id.startsWith("forgetgate/"));
    return { ...world, put, references, left };
  }

  it("takes every id that has it and what derives from them, and is itself kept nowhere", async () => {
    const { store, put, references, left, traces } = await storeWith("zoe/1", "zoe/2", "zoe", "zoe0", "zo");
    await put("zoe/1", "zoe/3");
    await store.save("summary", "of one", { dependencies: [references[1]] });
    await store.backup();

    const { items } = await store.preview({ prefix: "zoe/" });
    const request = await store.forget({ prefix: "zoe/" }, { approve: true });

    expect(items.filter(({ via }) => via !== null)).toMatchObject([{ name: "summary" }]);
    expect(request).toMatchObject({ status: "complete", results: [{ counts: { revisions: 5 } }] });
    expect(await store.receipts(request)).toHaveLength(1);
    expect([await left(), traces("zoe/")]).toEqual([["zo", "zoe", "zoe0"], []]);
  });

  it.each([
    ["", "invalid_roots", /prefix is empty/],
    ["eve/", "unknown_root", /no id that starts with "eve\/"/],
    ["forgetgate/subject/", "reserved_id", /no prefix matches/],
    ["forget", "unknown_root", /"forget"/],
    ["ada/\n", "invalid_text", /The prefix must not/],
  ])("is refused if it is %j", async (prefix, code, message) => {
    const { store } = await storeWith("ada/1");
    await store.save("note", "a", { about: ["ada"] });

    await expect(store.forget({ prefix })).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it("succeeds once it, or a shorter one, has been forgotten", async () => {
    const { store } = await storeWith("ada/1/a", "bob");
    await store.forget({ prefix: "ada/" }, { approve: true });

    const again = await store.forget({ prefixes: ["ada/", "ada/1/"] });

    expect(again).toMatchObject({ status: "complete", results: [{ counts: { revisions: 0 } }] });
    await expect(store.forget({ prefix: "ada" })).rejects.toMatchObject({ code: "unknown_root" });
  });

  it("reaches what is deleted and not yet removed, which can then be saved only on purpose", async () => {
    const { store } = await storeWith("bob");
    await store.save("ada/1", "a");
    await store.delete({ prefix: "ada/" });

    expect((await store.forget({ prefix: "ada/" }, { approve: true })).status).toBe("complete");
    await expect(store.save("ada/1", "a")).rejects.toMatchObject({ code: "forgotten" });
  });

  it("matches no reserved id, and no half of a character", async () => {
    const { store, left } = await storeWith("fox", "a\u{1F600}", "a\uFFFD!", "Ann Lee", "Anna");
    await store.save("note", "a", { about: ["ada"] });
    await store.cleanup();

    await store.forget({ prefixes: ["fo", "a\uFFFD", "Ann "] }, { approve: true });

    expect(await left()).toEqual(["Anna", "a\u{1F600}", "note"]);
  });

  it.each([
    ["exact", "awaiting", ["ada/1", "ada/2", "bob"]],
    ["cascade", "complete", ["bob"]],
  ])("leaves an id that is saved after an approval that is %s %s", async (scope, status, ids) => {
    const { store, put, before, left, approveShown, rested } = await storeWith("ada/1", "bob");
    const request = await store.forget({ prefix: "ada/" });
    before("begin", () => put("ada/2"));

    expect([(await rested(await approveShown(request, scope))).status, await left()]).toEqual([status, ids]);
  });

  it("finds the rest when the ids that it first matched have gone", async () => {
    const { store, put, left, approveShown, rested } = await storeWith("ada/1", "ada/2", "a", "b", "c", "d");
    const request = await store.forget({ prefix: "ada/" });
    await put("ada/3");
    await store.forget({ ids: ["ada/1"] }, { approve: true });
    await store.explain(request.id);

    expect((await rested(await approveShown(request))).status).toBe("complete");
    expect(await left()).toEqual(["a", "b", "c", "d"]);
  });

  it("takes in a later pass only what a hold kept", async () => {
    const { store, put, left, rested } = await storeWith("ada/1", "ada/2");
    const hold = await store.hold({ id: "ada/2" });
    const request = await store.forget({ prefix: "ada/" }, { approve: true });
    await put("ada/3");
    expect([request.status, await left()]).toEqual(["held", ["ada/2", "ada/3"]]);

    await store.releaseHold(hold);

    expect([(await rested(request)).status, await left()]).toEqual(["complete", ["ada/3"]]);
  });

  it("applies to an older bundle that has an id which the store had lost", async () => {
    const { store, put, left, content, work } = await storeWith("ada/1", "bob");
    const [objects, rows, bundle] = [content.snapshot(), work.snapshot(), newPath()];
    await put("ada/lost", "lost");
    await store.backupTo(bundle);
    content.restore(objects);
    work.restore(rows);
    await store.forget({ prefix: "ada/" }, { approve: true });

    await store.restoreFrom(bundle, { salvage: true });

    expect(await left()).toEqual(["bob", "lost"]);
  });
});

it("previews a prefix from the leaves in its range, also once it has been forgotten", async () => {
  const { ctx, content, cleanUp, measure, forget, runs } = await largeStore({ catalogBlockRows: 16 });
  const thread = (number: number) => `thread/${String(number).padStart(8, "0")}/`;
  for (const [turn, length] of [2000, 500, 100].entries()) {
    const items = Array.from({ length }, (_, number) => ({ id: thread(number) + turn, payload: `${turn} ${number}` }));
    await saveMany(ctx, "s", items);
    await cleanUp();
  }
  const leavesAmong = (keys) => [...keys].filter((key) => poolKindOf(key) === "leaf").length;
  const leavesRead = async (revisions: number) => {
    const preview = async () =>
      expect((await previewForget(ctx, "s", { prefix: thread(70) })).counts.revisions).toBe(revisions);
    return leavesAmong((await measure(preview)).content.touched);
  };
  expect(await runs()).toHaveLength(3);
  expect(leavesAmong(content.objects.keys())).toBeGreaterThan(150);

  expect(await leavesRead(3)).toBe(3);
  await forget("s", { prefix: thread(70) });
  expect(await leavesRead(0)).toBe(3);
});
