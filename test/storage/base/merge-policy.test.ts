import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sum } from "../../../lib/kernel/common/collections.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import type { Run } from "../../../lib/storage/base/descriptor.ts";
import {
  canDeferMerge,
  firstQuickRun,
  firstRunToMerge,
  firstSmallRun,
  needsMerging,
} from "../../../lib/storage/base/merge-policy.ts";
import { largeStore } from "../../forget/large/large-store.ts";

const MIB = 2 ** 20;
const runOf = (packedBytes: number, more = {}) =>
  ({ packedBytes, rows: 0, builtRows: 0, largePayloadBytes: 0, isGrouped: true, ...more }) as Run;
const bytesOf = (runs: readonly Run[]) => sum(runs, ({ packedBytes }) => packedBytes);

/** Merges the runs from `first` on with a tail, and gives the bytes that this writes. */
function merge(runs: Run[], first: number, tailBytes: number): number {
  const merged = bytesOf(runs.splice(first)) + tailBytes;
  runs.push(runOf(merged));
  return merged;
}

const cleanUp = (runs: Run[], tailBytes: number) =>
  merge(runs, firstRunToMerge(DEFAULT_TUNING, runs, tailBytes), tailBytes);

describe("the merge policy", () => {
  it("keeps at most 8 runs and writes at most 15 times what is saved, while a store grows to a million saves of 1 KiB", () => {
    const runs: Run[] = [];
    let written = 0;
    for (let saves = 500; saves <= 1_000_000; saves += 500) {
      written += cleanUp(runs, 500 * 1024);
      expect(runs.length).toBeLessThanOrEqual(8);
      expect(written).toBeLessThanOrEqual(15 * saves * 1024);
    }
  });

  it("leaves each run twice as large as all the newer ones after a cleanup, whatever Forgets have added", () => {
    const steps = fc.array(fc.record({ isForget: fc.boolean(), tailBytes: fc.nat(24).map((power) => 2 ** power) }), {
      maxLength: 100,
      size: "max",
    });
    fc.assert(
      fc.property(steps, (given) => {
        const runs: Run[] = [];
        for (const { isForget, tailBytes } of given) {
          if (isForget) {
            expect(merge(runs, firstSmallRun(DEFAULT_TUNING, runs), tailBytes)).toBeLessThan(tailBytes + MIB);
            continue;
          }
          cleanUp(runs, tailBytes);
          for (const [place, { packedBytes }] of runs.entries()) {
            expect(packedBytes).toBeGreaterThanOrEqual(2 * bytesOf(runs.slice(place + 1)));
          }
          expect(needsMerging(DEFAULT_TUNING, { runs, isPlain: true })).toBe(false);
        }
      }),
    );
  });

  it.each([
    ["is not grouped", { isGrouped: false }],
    ["has lost most of its rows", { rows: 4, builtRows: 9 }],
  ])("has a cleanup, and no Forget, merge a run that %s", (_, flaw) => {
    const runs = [runOf(900 * MIB), runOf(90 * MIB, flaw), runOf(9 * MIB)];
    expect(needsMerging(DEFAULT_TUNING, { runs, isPlain: true })).toBe(true);
    expect(firstRunToMerge(DEFAULT_TUNING, runs, 0)).toBe(1);
    expect(firstSmallRun(DEFAULT_TUNING, runs)).toBe(3);
  });

  it("weighs large payloads by their number, so that a Forget does not write thousands of rows again", () => {
    const withFiles = (rows: number) => [
      runOf(300 * rows, { rows, builtRows: rows, largePayloadBytes: rows * 4 * MIB }),
    ];
    expect([200, 1000].map((files) => firstSmallRun(DEFAULT_TUNING, withFiles(files)))).toEqual([0, 1]);
  });

  it("stops putting off a large merge in a store that has writes and Forgets all day", () => {
    const runs = [runOf(900 * MIB)];
    for (let written = 0; canDeferMerge(DEFAULT_TUNING, runs); written += 2) {
      const first = firstQuickRun(DEFAULT_TUNING, runs);
      merge(runs, first + firstRunToMerge(DEFAULT_TUNING, runs.slice(first), 2 * MIB), 2 * MIB);
      expect(written).toBeLessThan(1024);
    }
    expect(runs).toHaveLength(13);
  });

  it("asks for a cleanup once Forgets have added many runs", () => {
    const after = (forgets: number) => [runOf(900 * MIB), ...Array(forgets).fill(runOf(2 * MIB))];
    expect([2, 6].map((forgets) => needsMerging(DEFAULT_TUNING, { runs: after(forgets), isPlain: true }))).toEqual([
      false,
      true,
    ]);
  });
});

it("keeps few runs in a growing store, whose cleanups write a small multiple of its final size", async () => {
  const { content, age, runs, measure, expectWhole, expectNoStrays } = await largeStore({ catalogBlockRows: 64 });
  let written = 0;
  for (let round = 1; round <= 48; round++) {
    const traffic = await measure(() => age(20, 1));
    written += sum(traffic.content.written, ([key, size]) => (key.startsWith("packs/") ? size : 0));
    expect((await runs()).length).toBeLessThanOrEqual(1 + Math.log2(round));
  }

  // Writing the whole store in each round would come to 24 times.
  expect(written / sum(content.keysBelow("packs/"), (key) => content.objects.get(key).length)).toBeLessThan(7);
  await expectWhole();
  await expectNoStrays();
});
