import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { countReach } from "../../../lib/forget/planner/count-reach.ts";
import { lostEntry } from "../../../lib/storage/catalog/drafts.ts";
import { Graph } from "../../../lib/storage/catalog/graph.ts";

const times = (length: number) => Array.from({ length }, (_, index) => index);
const rest = async () => {};

function graphOf(needs: number[][]) {
  const graph = new Graph();
  for (const row of needs.keys()) graph.setEntry(row, lostEntry(row.toString(16).padStart(32, "0"), `row ${row}`));
  for (const [row, own] of needs.entries()) graph.setNeeds(row, own);
  return graph;
}

const count = (graph: Graph, sets: number[][], tests: ((row: number) => boolean)[]) =>
  countReach(graph, [...graph.cascade(sets.flat()).keys()], sets, tests, rest);

describe("counting what many sets of seeds reach", () => {
  it("gives what a walk from each would", async () => {
    const picks = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 100, size: "max" });
    const tests = [(row: number) => row % 3 === 0, () => true];

    await fc.assert(
      fc.asyncProperty(picks, picks, async (edges, seeds) => {
        const graph = graphOf(edges.map((own, row) => (row === 0 ? [] : [...new Set(own.map((n) => n % row))])));
        const sets = seeds.map((own) => own.map((n) => n % graph.length));
        const walked = tests.map((test) => sets.map((set) => [...graph.cascade(set).keys()].filter(test).length));
        expect(await count(graph, sets, tests)).toEqual(walked);
      }),
    );
  });

  it("looks at a shared row as often for a thousand sets as for one, however long the chain", async () => {
    const people = times(1000);
    const graph = graphOf([...people.map(() => []), people, ...times(20_000).map((link) => [1000 + link])]);
    const needs = vi.spyOn(graph, "needs");

    const [counts] = await count(
      graph,
      people.map((row) => [row]),
      [() => true],
    );

    expect(counts).toEqual(people.map(() => 20_002));
    expect(needs.mock.calls.length).toBeLessThan(3 * graph.length);
  });
});
