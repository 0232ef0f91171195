import fc from "fast-check";
import { expect, it } from "vitest";
import { compareUtf8 } from "../../../lib/kernel/graft/text.ts";
import { Catalog } from "../../../lib/storage/catalog/catalog.ts";
import { lostEntry } from "../../../lib/storage/catalog/drafts.ts";
import { Graph } from "../../../lib/storage/catalog/graph.ts";

const entryNamed = (name: string) => lostEntry("0".repeat(32), name);
const names = fc.array(
  fc.string({ unit: "binary", maxLength: 300 }).map((name) => name.replaceAll("\n", "")),
  { minLength: 1 },
);

it("keeps any names through copies and blocks, and orders them as UTF-8", () => {
  fc.assert(
    fc.property(names, (given) => {
      const [first, copy] = [new Catalog(), new Catalog()];
      for (const row of given.keys()) first.setEntry(row, entryNamed("overwritten"));
      for (const [row, name] of given.entries()) first.setEntry(row, entryNamed(name));
      for (const row of given.keys()) copy.copyRow(row, first, row);
      const read = new Catalog().appendBlock(copy.encodeBlock()).appendBlock(first.encodeBlock());
      const rows = [...Array(read.length).keys()];

      expect(rows.map((row) => read.name(row))).toEqual([...given, ...given]);
      expect(rows.sort((a, b) => read.compare(a, b)).map((row) => read.name(row))).toEqual(
        [...given, ...given].sort(compareUtf8),
      );
    }),
  );
});

it("cascades as a plain search does, while rows are added and rewired", () => {
  const needs = fc.array(fc.nat(), { minLength: 1, maxLength: 3 });
  const change = fc.record({ needs, rewires: fc.option(fc.nat(), { freq: 2 }), seed: fc.nat() });
  fc.assert(
    fc.property(fc.array(needs, { minLength: 40, maxLength: 80 }), fc.array(change), (start, changes) => {
      const graph = new Graph();
      const plain: number[][] = [];
      const set = (row: number, wanted: number[]) => {
        plain[row] = row === 0 ? [] : wanted.map((need) => need % row);
        graph.setEntry(row, entryNamed(""));
        graph.setNeeds(row, plain[row]);
      };
      for (const [row, wanted] of start.entries()) set(row, wanted);
      for (const { needs: wanted, rewires, seed } of changes) {
        set(rewires === null ? plain.length : rewires % plain.length, wanted);
        const reached = new Set([seed % plain.length]);
        for (const [row, own] of plain.entries()) if (own.some((need) => reached.has(need))) reached.add(row);

        expect(new Set(graph.cascade([seed % plain.length]).keys())).toEqual(reached);
      }
    }),
  );
});
