import { describe, expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { allReleaseParts, parseReleaseRoot, planRelease, releaseRootOf } from "../../../lib/kernel/graft/vocabulary.ts";
import { errorWith } from "./fixtures.ts";

const json = (value: unknown) => Buffer.from(JSON.stringify(value));
const vocabulary = json({ format: "graft-vocabulary/1" });
const dictionary = { source: Buffer.from("tables: []\n"), export: json({}) };
const bindings = {
  format: "graft-bindings/1",
  release: "r1",
  vocabulary: { sha256: sha256(vocabulary) },
  dictionaries: [{ id: "beds", sha256: sha256(dictionary.source) }],
};
const parts = { bindings: json(bindings), vocabulary, dictionaries: [dictionary], context: Buffer.from("# Terms") };

describe("a vocabulary release", () => {
  const { saves, root } = planRelease(parts);
  const { payload, dependencies } = saves.at(-1);

  it("reads its own root, and names every part for forgetting", () => {
    const all = allReleaseParts(root, parseReleaseRoot(payload, dependencies.toReversed()));

    expect(all.map(({ id }) => id)).toEqual([
      "r1",
      "r1:bindings",
      "r1:vocabulary",
      "r1:context",
      "r1:dictionary:1",
      "r1:export:1",
    ]);
    expect(all.slice(1)).toEqual(dependencies);
  });

  it.each([
    ["vocabulary file does not match", { vocabulary: json({}) }],
    ["dictionary 1 does not match", { dictionaries: [{ ...dictionary, source: json(1) }] }],
    ["1 byte to 1 MiB", { dictionaries: [{ ...dictionary, source: Buffer.alloc(2 ** 20 + 1) }] }],
    ["1 dictionaries, not 2", { dictionaries: [dictionary, dictionary] }],
    ["at format", { bindings: json({ ...bindings, format: "other" }) }],
  ])("refuses parts with: %s", (message, changes) => {
    expect(() => planRelease({ ...parts, ...changes })).toThrow(errorWith("invalid_release", message));
  });

  it("refuses a root that is not alone, not a release, or not dependent on its parts", () => {
    expect(releaseRootOf({ roots: [root] })).toBe(root);
    expect(() => releaseRootOf({ roots: dependencies })).toThrow(errorWith("invalid_release"));
    expect(() => parseReleaseRoot(vocabulary, dependencies)).toThrow(errorWith("invalid_release"));
    expect(() => parseReleaseRoot(payload, [root, ...dependencies.slice(1)])).toThrow(errorWith("invalid_release"));
  });
});
