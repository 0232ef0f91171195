import { describe, expect, it, vi } from "vitest";
import { check } from "../../../lib/features/health/check.ts";
import { findDeadCopies } from "../../../lib/features/health/dead-copies.ts";
import { diagnose } from "../../../lib/features/health/doctor.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { purgeDead } from "../../../lib/forget/disposal/purge.ts";
import { requestDisposal, submitRequest } from "../../../lib/forget/requests/submit.ts";
import { straysInPool } from "../../../lib/storage/image/pool.ts";
import { firstNamedAt, seqKey } from "../../../lib/storage/journal/entry.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { readMany } from "../../../lib/store/reads/read.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { installation, TINY } from "../../support/installation.ts";

const PEOPLE = 12;
const textOf = (index) => `text ${index} `.padEnd(400, "x");

/** Saves each person's root first, and then their notes in turn with everyone else's. */
async function packedPeople() {
  const world = await installation({ tuning: { ...TINY, packBytes: 40_000 } });
  const items = Array.from({ length: 20 * PEOPLE }, (_, index) => ({
    id: `item/${index}`,
    payload: textOf(index),
    dependencies: index < PEOPLE ? [] : [index % PEOPLE],
  }));
  const references = await saveMany(world.ctx, "s", items);
  await world.rested(await requestCleanup(world.ctx, "s", "operator"));
  const pool = () => world.content.keysBelow("packs/");
  return { ...world, references, pool, packs: () => pool().filter((key) => poolKindOf(key) === "pack") };
}

it("rewrites only the packs that hold a person, and reads the others where they lie", async () => {
  const { content, references, forget, packs, traces } = await packedPeople();
  const before = packs();
  const [copy, scan] = [vi.spyOn(content, "copy"), vi.spyOn(content, "scan")];

  await forget("s", { revisions: [references[0]] });

  expect(before.length).toBeGreaterThan(3);
  expect(packs().filter((key) => before.includes(key)).length).toBeGreaterThanOrEqual(before.length - 2);
  expect(scan.mock.calls.flatMap(([key, , range]) => (range ? [] : key))).toEqual(expect.arrayContaining(packs()));
  expect(copy).not.toHaveBeenCalled();
  expect(traces("text 0 ")).toEqual([]);
});

it("stops before retire when a pack that it would keep has changed", async () => {
  const { content, references, forget, packs, traces } = await packedPeople();
  const isKept = (pack: Buffer) => !references.some((_, index) => index % PEOPLE === 0 && pack.includes(textOf(index)));
  const key = packs().find((pack) => isKept(content.objects.get(pack)) && content.objects.get(pack).length > 30_000);
  content.objects.set(key, Buffer.from(content.objects.get(key)).fill("y", 300, 301));

  expect(await forget("s", { revisions: [references[0]] })).toMatchObject({ blocker: { code: "damaged" } });
  expect(traces("text 0 ")).not.toEqual([]);
});

it.each([
  [
    "only what is forgotten is damaged",
    "text 0 ",
    (pack) => Buffer.from(pack).fill("y", pack.indexOf("text 0 "), pack.indexOf("text 0 ") + 1),
  ],
  ["a pack that loses records has bytes to spare", "text 0 ", (pack) => Buffer.concat([pack, Buffer.from("stray")])],
  ["a pack that would be kept has bytes to spare", "text 6 ", (pack) => Buffer.concat([pack, Buffer.from("stray")])],
])("goes on by itself when %s", async (_, text, harm) => {
  const { ctx, content, references, forget, traces } = await packedPeople();
  const [key] = traces(text);
  content.objects.set(key, harm(content.objects.get(key)));

  expect(await forget("s", { revisions: [references[0]] })).toMatchObject({ status: "complete" });

  expect(await check(ctx, "s", { deep: true })).toMatchObject({ read: 20 * (PEOPLE - 1), damaged: 0 });
  expect(traces("stray")).toEqual([]);
});

describe("the pool of packs", () => {
  it("loses a dead pack that is put back, even when the live image is unreadable, and no live one", async () => {
    const { ctx, content, references, forget, pool, traces, rested } = await packedPeople();
    const old = content.snapshot();
    await forget("s", { revisions: references.slice(PEOPLE, 2 * PEOPLE) });
    await forget("s", { revisions: [references[0]] });
    const live = pool();
    for (const key of content.keysBelow("images/")) content.objects.delete(key);
    for (const [key, body] of old) if (key.startsWith("packs/")) content.objects.set(key, body);

    expect(await findDeadCopies(ctx, await enter(ctx, "s"))).toBe(1);
    await rested(await requestDisposal(ctx, "s"));

    expect(traces("text 0 ")).toEqual([]);
    expect(pool()).toEqual(live);
  });

  it("keeps what the journal never named", async () => {
    const { content, references, forget, pool } = await packedPeople();
    const strangers = [`packs/s/2-${"0".repeat(24)}/0`, "packs/s/notes/a"];
    for (const key of strangers) await content.put(key, Buffer.from("someone's only copy"));

    await forget("s", { revisions: [references[0]] });

    expect(pool()).toEqual(expect.arrayContaining(strangers));
  });

  it("keeps the packs of an attempt under way, and of those that begin while a disposal is paused", async () => {
    const { ctx, content, references, forget, before } = await packedPeople();
    const strays = async () => straysInPool(ctx, await enter(ctx, "s"), "content");
    const paused = await strays();
    before("seal", async () => content.purge("packs/s/", await strays()));

    await forget("s", { revisions: [references[0]] });
    await content.purge("packs/s/", paused);

    expect(await readMany(ctx, "s", references, { rebind: true, forgotten: "skip" })).toHaveLength(20 * (PEOPLE - 1));
  });

  it.each([
    ["its maker's entry", ({ name }) => `journal/s/${seqKey(firstNamedAt(name))}`],
    ["the list that it was on", ({ packs }) => `pins/s/${packs}`],
  ])("loses a dropped pack even when the witness has lost %s", async (_, keyOf) => {
    const { ctx, witness, references, forget, traces, before } = await packedPeople();
    witness.objects.delete(keyOf((await enter(ctx, "s")).image));
    let left: string[];
    before("dispose", async () => {
      // A fresh process has no pin in its cache.
      await purgeDead({ ...ctx }, "s");
      left = traces("text 0 ");
    });

    expect((await forget("s", { revisions: [references[0]] })).status).toBe("complete");
    expect(left).toEqual([]);
  });

  it("has the doctor name a pack that is missing, and a maker that is unknown", async () => {
    const { ctx, content, packs } = await packedPeople();
    content.objects.delete(packs()[0]);
    await content.put(`packs/s/2-${"0".repeat(24)}/0`, Buffer.from("someone's only copy"));

    expect((await diagnose(ctx, "s")).findings).toMatchObject([{ code: "content_lost" }, { code: "unknown_image" }]);
  });

  it("exposes a witness that has gone back in time, even once the newer image is removed", async () => {
    const { ctx, content } = await packedPeople();
    await content.put(`packs/s/999-${"0".repeat(24)}/0`, Buffer.from("made later"));

    await expect(enter({ ...ctx }, "s")).rejects.toMatchObject({ code: "witness_behind" });
  });

  it("lends no object to a backup", async () => {
    const { ctx, content, pool, rested } = await packedPeople();
    await rested(await submitRequest(ctx, "s", { kind: "backup", by: "operator" }));
    for (const key of pool()) content.objects.delete(key);

    expect(await check(ctx, "s", { deep: true, backup: "latest" })).toMatchObject({ read: 20 * PEOPLE, damaged: 0 });
  });
});

it("keeps every survivor through scattered Forgets, and a cleanup merges the packs that shrink", async () => {
  const { ctx, references, forget, packs, rested } = await packedPeople();
  const before = packs().length;
  let left = [...references.keys()];
  for (const step of [5, 3, 2]) {
    const goes = new Set(left.filter((index, position) => index >= PEOPLE && position % step === 0));
    await forget("s", { revisions: [...goes].map((index) => references[index]) });
    left = left.filter((index) => !goes.has(index));
    const survivors = await readMany(ctx, "s", references, { rebind: true, forgotten: "skip" });
    expect(survivors.map(({ bytes }) => bytes.toString())).toEqual(left.map(textOf));
  }
  await rested(await requestCleanup(ctx, "s", "operator"));
  expect(packs().length).toBeLessThan(before);
  expect(await check(ctx, "s", { deep: true })).toMatchObject({ read: left.length, damaged: 0 });
});

it.each(["pack", "leaf", "node", "tableNode", "index"])(
  "starts again when a new %s does not read back as it was written",
  async (kind) => {
    const { ctx, content, references, forget, errors } = await packedPeople();
    // A recent write, so that the Forget makes a new run with an index.
    await saveMany(ctx, "s", [{ id: "recent", payload: "text" }]);
    const put = content.put.bind(content);
    let isSpoilt = false;
    vi.spyOn(content, "put").mockImplementation(async (key, body, options) => {
      if (isSpoilt || poolKindOf(key) !== kind) return put(key, body, options);
      isSpoilt = true;
      return put(key, body.subarray(0, -1));
    });
    expect((await forget("s", { revisions: [references[0]] })).status).toBe("complete");
    expect(errors).toMatchObject([{ name: "AttemptDead" }]);
    expect(await readMany(ctx, "s", references, { rebind: true, forgotten: "skip" })).toHaveLength(20 * (PEOPLE - 1));
  },
);

it("names an unknown root among many, and accepts those that were forgotten", async () => {
  const { references, forget } = await packedPeople();
  const many = references.slice(PEOPLE, 100);
  await expect(forget("s", { revisions: [...many, { ...references[0], id: "misnamed" }] })).rejects.toThrow(
    '"misnamed"',
  );
  await expect(forget("s", { revisions: [...many, { id: "absent", revision: "0".repeat(64) }] })).rejects.toThrow(
    '"absent"',
  );
  await forget("s", { revisions: many.slice(1) });
  expect((await forget("s", { revisions: many })).results).toMatchObject([{ counts: { revisions: 1 } }]);
});
