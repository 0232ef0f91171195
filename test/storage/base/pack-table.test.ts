import fc from "fast-check";
import { expect, it } from "vitest";
import type { TableSpan } from "../../../lib/storage/base/descriptor.ts";
import { type ByteSpan, currentOffset, cutOut, type Holes } from "../../../lib/storage/base/pack-table.ts";

const ROUNDS = 5;
/** Each is cut out in the round that `goesIn` gives, if there is such a round. `turn` orders the cuts of one round. */
const records = fc.array(fc.record({ size: fc.integer({ min: 1, max: 9 }), goesIn: fc.nat(ROUNDS), turn: fc.nat() }), {
  maxLength: 60,
  size: "max",
});

it("leaves exactly the survivors' bytes, each where its original offset leads, through any series of cuts", () => {
  fc.assert(
    fc.property(records, (given) => {
      let end = 0;
      const all = given.map((record, index) => {
        end += record.size;
        return { ...record, span: [end - record.size, end] as ByteSpan, bytes: Buffer.alloc(record.size, index) };
      });
      let pack = Buffer.concat(all.map(({ bytes }) => bytes));
      let holes: Holes | undefined;
      for (let round = 0; round < ROUNDS; round++) {
        const doomed = all.filter(({ goesIn }) => goesIn === round).sort((a, b) => a.turn - b.turn);
        const cut = cutOut(
          { holes, size: pack.length } as TableSpan,
          doomed.map(({ span }) => span),
        );
        pack = Buffer.concat(cut.spans.map(([start, stop]) => pack.subarray(start, stop)));
        holes = cut.holes;

        const survivors = all.filter(({ goesIn }) => goesIn > round);
        expect(pack).toEqual(Buffer.concat(survivors.map(({ bytes }) => bytes)));
        for (const { span, size, bytes } of survivors) {
          expect(pack.subarray(currentOffset(holes, span[0])).subarray(0, size)).toEqual(bytes);
        }
        expect(cut.spans.filter(([start, stop]) => start >= stop)).toEqual([]);
        const opensHole = ({ goesIn }, index: number) => goesIn <= round && !(all[index - 1]?.goesIn <= round);
        expect(holes).toHaveLength(all.filter(opensHole).length);
      }
    }),
  );
});
