import { describe, expect, it, vi } from "vitest";
import { listUnattributed } from "../../lib/features/people/holdings.ts";
import { requestCleanup } from "../../lib/forget/control/cleanups.ts";
import type { Reference } from "../../lib/kernel/graft/reference.ts";
import { poolKindOf } from "../../lib/storage/layout.ts";
import { listRevisions } from "../../lib/store/reads/list.ts";
import { manifest } from "../../lib/store/reads/manifest.ts";
import { save } from "../../lib/store/saves/save.ts";
import { peopleWorld } from "../features/people/people.ts";

async function packed() {
  const world = await peopleWorld();
  const { ctx, put, rested } = world;
  await put("a", ["user-1"]);
  for (const id of ["b", "c", "d"]) await put(id, []);
  await rested(await requestCleanup(ctx, "s", "admin"));
  return world;
}

describe("a long listing", () => {
  it("reads the catalog for its first page alone", async () => {
    const { ctx, content } = await packed();
    const whole = await manifest(ctx, "s");
    const get = vi.spyOn(content, "get");

    const first = await manifest(ctx, "s", { size: 3 });
    expect(get).toHaveBeenCalled();
    get.mockClear();
    const rest = await manifest(ctx, "s", { offset: first.next });

    expect(get.mock.calls.filter(([key]) => poolKindOf(key) !== "pack")).toEqual([]);
    expect({ ...rest, objects: [...first.objects, ...rest.objects] }).toEqual(whole);
  });

  it("shows what was saved between its pages", async () => {
    const { ctx, put } = await packed();
    const { next } = await listUnattributed(ctx, "s", { limit: 2 });

    await put("e", []);

    expect((await listUnattributed(ctx, "s", { after: next })).items).toMatchObject([{ id: "d" }, { id: "e" }]);
  });

  it("pages through one id's revisions, and shows one that was saved meanwhile", async () => {
    const { ctx } = await packed();
    const revise = async (text: string) => (await save(ctx, "s", { id: "log", payload: Buffer.from(text) })).revision;
    const saved = [await revise("1"), await revise("2"), await revise("3")];
    const listed = [];

    for (let after: Reference | undefined; listed.length === 0 || after; ) {
      const { items, next } = await listRevisions(ctx, "s", { id: "log", after, limit: 1 });
      listed.push(...items.map(({ revision }) => revision));
      if (listed.length === 2) saved.push(await revise("4"));
      after = next;
    }

    expect(listed).toEqual(saved);
  });

  it("shows nothing that was forgotten between its pages", async () => {
    const { ctx, erase } = await packed();
    await manifest(ctx, "s", { size: 1 });

    await erase(["user-1"]);

    expect((await manifest(ctx, "s", { offset: 1 })).objects).toHaveLength(5);
  });
});
