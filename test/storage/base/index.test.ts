import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { runsOf } from "../../../lib/kernel/common/collections.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { BloomFilter } from "../../../lib/storage/base/bloom-filter.ts";
import type { Run } from "../../../lib/storage/base/descriptor.ts";
import { INDEX_KIND, indexKey, timeKey } from "../../../lib/storage/base/index-keys.ts";
import { encodeIndexPart } from "../../../lib/storage/base/index-part.ts";
import { mayHaveKey, queryIndex } from "../../../lib/storage/base/index-reader.ts";
import { PinnedReader } from "../../../lib/storage/base/pinned-reader.ts";
import { installation } from "../../support/installation.ts";

/** Few keys, so that they repeat across the edges of blocks and parts. */
const keys = fc
  .tuple(fc.constantFrom(INDEX_KIND.handle, INDEX_KIND.name, INDEX_KIND.link), fc.integer({ min: -8, max: 8 }))
  .map(([kind, word]) => indexKey(kind, word * 8));
const times = fc.nat(200_000).map(timeKey);
const indexes = fc.record({
  stored: fc.array(fc.oneof(keys, keys, times), { minLength: 1, maxLength: 150, size: "max" }),
  partEntries: fc.integer({ min: 1, max: 100 }),
  blockEntries: fc.integer({ min: 1, max: 6 }),
});
const queries = fc.array(
  fc.oneof(
    fc.record({ key: keys }),
    fc.tuple(times, times).map(([a, b]) => ({ key: Math.min(a, b), through: Math.max(a, b) })),
  ),
  { minLength: 1 },
);

/** Stores an index in which each key's value is its place in `stored`. */
function storeIndex({ ctx, content }, { stored, partEntries, blockEntries }) {
  const entries = [...stored.entries()].sort((a, b) => a[1] - b[1]);
  const index = runsOf(entries, partEntries).map((some, number) => {
    const { bytes, summary } = encodeIndexPart(new Uint32Array(some.flat()), blockEntries);
    const key = `packs/s/maker/index-${number}`;
    content.objects.set(key, bytes);
    return { key, size: bytes.length, sha256: sha256(bytes), ...summary };
  });
  return {
    run: { index } as unknown as Run,
    // A copy of the context has an empty cache.
    reader: new PinnedReader({ ...ctx }, "content"),
    search: ({ key, through = key }) =>
      entries.flatMap(([value, each]) => (each >= key && each <= through ? value : [])),
  };
}

const ascending = (values: number[]) => values.toSorted((a, b) => a - b);

describe("an index", () => {
  it("answers as a plain search does, cold and warm, however it is cut into parts and blocks", async () => {
    const world = await installation();
    await fc.assert(
      fc.asyncProperty(indexes, queries, queries, async (shape, first, second) => {
        const { run, reader, search } = storeIndex(world, shape);
        for (const asked of [first, second]) {
          expect((await queryIndex(reader, run, asked)).map(ascending)).toEqual(asked.map(search).map(ascending));
        }
      }),
    );
  });

  it("never rules out a key that it has, or a second entry for someone who has the first", async () => {
    const world = await installation();
    await fc.assert(
      fc.asyncProperty(indexes, async (shape) => {
        const { run, reader, search } = storeIndex(world, shape);
        for (const key of new Set(shape.stored.filter((each) => each < timeKey(0)))) {
          expect(await mayHaveKey(reader, run, key)).toBe(true);
          const [values] = await queryIndex(reader, run, [{ key, hasOne: true }]);
          if (search({ key }).length > 1) expect(ascending(values)).toEqual(ascending(search({ key })));
        }
      }),
    );
  });

  it("gives the right answer or says that it is damaged, whichever bit changes", async () => {
    const world = await installation();
    let refusals = 0;
    const property = fc.asyncProperty(indexes, queries, fc.nat(), fc.nat(), async (shape, asked, part, bit) => {
      const { run, reader, search } = storeIndex(world, shape);
      const body = world.content.objects.get(run.index[part % run.index.length].key);
      body[(bit >> 3) % body.length] ^= 1 << (bit % 8);
      await queryIndex(reader, run, asked).then(
        (answers) => expect(answers.map(ascending)).toEqual(asked.map(search).map(ascending)),
        (error) => {
          refusals++;
          expect(error.code).toBe("damaged");
        },
      );
      for (const key of shape.stored.filter((each) => each < timeKey(0))) {
        expect(await mayHaveKey(reader, run, key)).toBe(true);
      }
    });
    await fc.assert(property, { seed: 1 });
    expect(refusals).toBeGreaterThan(20);
  });

  it("keeps times in order, and apart from every other kind of key", () => {
    const time = fc.double({ noNaN: true });
    fc.assert(
      fc.property(time, time, (a, b) => {
        expect(timeKey(Math.min(a, b))).toBeLessThanOrEqual(timeKey(Math.max(a, b)));
        expect(timeKey(a) >>> 29).toBe(INDEX_KIND.time);
      }),
    );
  });
});

it("has a Bloom filter miss no key, and let through under two in a hundred others", () => {
  const all = Array.from({ length: 20_000 }, (_, index) => Number.parseInt(sha256(`${index}`).slice(0, 8), 16));
  const [added, others] = [all.slice(0, 10_000), all.slice(10_000)];
  const filter = BloomFilter.sizedFor(added.length);
  for (const key of added) filter.add(key);

  expect(added.filter((key) => !filter.has(key))).toEqual([]);
  expect(others.filter((key) => filter.has(key)).length).toBeLessThan(200);
});
