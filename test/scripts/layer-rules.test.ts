import { expect, it } from "vitest";
import { importsOf, layerFaults } from "../../scripts/layer-rules.ts";

const faultsOf = (...pairs) => layerFaults(pairs.map(([from, to]) => ({ from, to })));

it.each([
  'import type { B } from "../b.ts";',
  'import "../b.ts";',
  'export { b } from "../b.ts";',
  'export type * from "../b.ts";',
  'const load = () => import("../b.ts");',
  'type B = import("../b.ts").B;',
  'type B = typeof import("../b.ts");',
])("finds the import in %s", (code) => {
  expect(importsOf("lib/cli/a.ts", `import "zod"; ${code}`)).toEqual([{ from: "lib/cli/a.ts", to: "lib/b.ts" }]);
});

it("passes imports of earlier layers, and of sibling folders in one direction", () => {
  expect(
    faultsOf(
      ["lib/forget/steps/a.ts", "lib/forget/planner/b.ts"],
      ["lib/forget/planner/b.ts", "lib/kernel/ports/c.ts"],
      ["lib/index.ts", "lib/client/d.ts"],
      ["lib/kernel/ports/c.ts", "lib/kernel/ports/e.ts"],
      ["lib/kernel/ports/e.ts", "lib/kernel/ports/c.ts"],
    ),
  ).toEqual([]);
});

it.each([
  ["a later layer", "lib/forget/planner/a.ts", "lib/features/evidence/b.ts"],
  ["a folder that is no layer", "lib/cli/a.ts", "lib/misc/b.ts"],
  ["a test's helper", "lib/cli/a.ts", "test/support/b.ts"],
  ["the entry point", "lib/cli/a.ts", "lib/index.ts"],
  ["an integration", "lib/cli/a.ts", "lib/langgraph/b.ts"],
])("names an import of %s", (_, from, to) => {
  expect(faultsOf([from, to])).toEqual([`${from} imports ${to}, which is not in an earlier layer.`]);
});

it("lets an integration import the public client, and nothing else of the product", () => {
  const from = "lib/langgraph/a.ts";
  const others = ["lib/index.ts", "lib/client/client.ts", "lib/kernel/errors/errors.ts"];

  expect(
    faultsOf([from, "lib/client-entry.ts"], [from, "lib/langgraph/b.ts"], ...others.map((to) => [from, to])),
  ).toEqual(others.map((to) => `${from} imports ${to}, which is not the public client.`));
});

it.each([
  [
    "three siblings",
    ["lib/store/a/1.ts", "lib/store/b/1.ts"],
    ["lib/store/b/2.ts", "lib/store/c/1.ts"],
    ["lib/store/c/2.ts", "lib/store/a/2.ts"],
  ],
  [
    "two siblings, through their subfolders",
    ["lib/app/a/x/1.ts", "lib/app/b/1.ts"],
    ["lib/app/b/y/1.ts", "lib/app/a/z/1.ts"],
  ],
  ["a folder and its subfolder", ["lib/cli/1.ts", "lib/cli/a/1.ts"], ["lib/cli/a/2.ts", "lib/cli/2.ts"]],
  ["two top-level folders", ["lib/app/1.ts", "workflows/1.ts"], ["workflows/2.ts", "lib/kernel/1.ts"]],
])("names each import in a circle of %s", (_, ...pairs) => {
  expect(faultsOf(...pairs)).toEqual(
    pairs.map(([from, to]) => expect.stringContaining(`circle: ${from} imports ${to}`)),
  );
});
