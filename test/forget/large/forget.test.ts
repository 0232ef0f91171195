import { describe, expect, it } from "vitest";
import { sum } from "../../../lib/kernel/common/collections.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { largeStore, personOf } from "./large-store.ts";

/** A note's id and payload, and its digests as text and as bytes. */
const marksOf = ({ id, revision, payload }) => [
  id,
  payload,
  ...[revision, sha256(payload)].flatMap((digest) => [digest, Buffer.from(digest, "hex").subarray(0, 12)]),
];

describe("a Forget in a large store", () => {
  it.each([0, 3])("costs about the same at ten times the size, with %i backups", async (backups) => {
    const costAt = async (people: number) => {
      const store = await largeStore({ catalogBlockRows: 64, smallPackBytes: 4096 });
      await store.age(people, 3);
      for (let made = 0; made < backups; made++) await store.backUp();
      const buckets = await store.measure(async () => expect((await store.erase(7)).status).toBe("complete"));
      await store.expectNoStrays();
      return {
        touched: sum(Object.values(buckets), ({ touched }) => touched.size),
        requests: sum(Object.values(buckets), ({ requests }) => requests),
        witnessBytes: sum(buckets.witness.written.values(), (size) => size),
      };
    };
    const [small, large] = [await costAt(100), await costAt(1000)];

    for (const figure of Object.keys(small)) expect(large[figure], figure).toBeLessThan(1.4 * small[figure]);
  });

  it("leaves no id, digest or payload in the store or its backups, the keys of nodes included", async () => {
    const { content, age, saveNotes, backUp, erase, saved, traces, expectWhole, expectNoStrays } = await largeStore();
    await age(12, 5);
    await saveNotes([0, 1, 2, 3], (id) => id.padEnd(900, "#"));
    const isNode = (key: string) => poolKindOf(key) === "node";
    const separating = { nodes: 0, descriptors: 0 };

    for (const person of [0, 5, 1, 11, 10, 2, 3, 4]) {
      await backUp();
      await saveNotes([person, 6]);
      const marks = saved.filter((note) => note.person === person).flatMap(marksOf);
      const places = marks.flatMap(traces).filter((key) => content.objects.has(key));
      separating.nodes += places.filter(isNode).length;
      separating.descriptors += places.filter((key) => key.endsWith("descriptor.json")).length;

      expect((await erase(person)).status).toBe("complete");

      expect([...marks, personOf(person)].flatMap(traces)).toEqual([]);
      await expectNoStrays();
    }
    expect(Math.min(...Object.values(separating))).toBeGreaterThan(0);
    await expectWhole();
  });

  it("leaves an empty pool once everyone is forgotten, one at a time", async () => {
    const { content, age, erase, runs, expectWhole } = await largeStore();
    await age(5, 4);
    for (const person of [2, 0, 4, 1, 3]) {
      await erase(person);
      await expectWhole();
    }
    expect([await runs(), content.keysBelow("packs/")]).toEqual([[], []]);
  });
});

describe("a large payload", () => {
  const FILE = "a large file ".padEnd(5000, "#");

  it("is neither read nor copied by a Forget of something else, or when its run is merged", async () => {
    const { age, saveNotes, erase, runs, measure, traces, expectWhole } = await largeStore();
    await saveNotes([1], () => FILE);
    await age(6, 1);
    const [[key], [{ name }]] = [traces(FILE), await runs()];

    const { content } = await measure(() => age(6, 4).then(() => erase(0)));

    expect((await runs()).map((run) => run.name)).not.toContain(name);
    expect(content.touched).not.toContain(key);
    expect(traces(FILE)).toEqual([key]);
    await expectWhole();
  });

  it("is kept once for all its users in a run, and goes with the last of them", async () => {
    const { age, saveNotes, backUp, erase, traces, expectWhole, expectNoStrays } = await largeStore();
    // More users than a plan looks at in its first round.
    await saveNotes([0, 0, 0, 0, 0, 0, 1, 2], () => FILE);
    await age(6, 1);
    await backUp();
    const copies = traces(FILE);
    expect(copies).toHaveLength(2);

    for (const person of [0, 2]) {
      await erase(person);
      expect(traces(FILE)).toEqual(copies);
      await expectWhole();
    }
    await erase(1);

    expect(traces(FILE)).toEqual([]);
    await expectNoStrays();
  });

  it.each([
    [0, 1, 2],
    [2, 1, 0],
    [1, 0, 2],
  ])("outlives users in other runs and in the tail, when they go in the order %i, %i, %i", async (...order) => {
    const { age, saveNotes, erase, runs, traces, expectWhole, expectNoStrays } = await largeStore();
    await saveNotes([0], () => FILE);
    await age(40, 1);
    await saveNotes([1], () => FILE);
    await age(8, 1);
    await saveNotes([2], () => FILE);
    expect(await runs()).toHaveLength(2);

    for (const [gone, person] of order.entries()) {
      await erase(person);
      expect(traces(FILE).length).toBeLessThanOrEqual(2 - gone);
      await expectWhole();
      await expectNoStrays();
    }
  });
});
