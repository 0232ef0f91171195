import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { verifyBundle } from "../../../lib/kernel/graft/bundle.ts";
import { parseDecision } from "../../../lib/kernel/graft/decision.ts";
import { parseRevision } from "../../../lib/kernel/graft/revision.ts";
import { parseSelection } from "../../../lib/kernel/graft/selection.ts";
import { writeBundle } from "../../support/graft-folders.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { filesIn, put, sample } from "./fixtures.ts";

const { report, chosen, withdrawn, records } = sample();
const NAMED_ERROR = { name: "ForgetgateError", category: "invalid" };

/** Cuts up to `cut` bytes somewhere and puts others in their place. */
const splices = fc.record({
  at: fc.nat(),
  cut: fc.oneof(fc.nat(3), fc.nat(2000)),
  insert: fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom(...'{}[]",:\\ 0').map((text) => Buffer.from(text)),
  ),
});

function spliced(bytes: Buffer, { at, cut, insert }) {
  const start = at % (bytes.length + 1);
  return Buffer.concat([bytes.subarray(0, start), insert, bytes.subarray(start + cut)]);
}

function slotsOf(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]);
}

describe.each([
  ["revision", parseRevision, report.document],
  ["selection", parseSelection, chosen.document],
  ["decision", parseDecision, withdrawn.document],
])("a damaged %s", (kind, parse, document) => {
  const expectParsedOrNamed = (bytes: Buffer) => {
    try {
      parse(bytes);
    } catch (error) {
      expect(error).toMatchObject({ ...NAMED_ERROR, code: `invalid_${kind}` });
    }
  };

  it("parses or gives a named error when bytes change", () => {
    fc.assert(
      fc.property(splices, (splice) => expectParsedOrNamed(spliced(document, splice))),
      { numRuns: 500 },
    );
  });

  it("parses or gives a named error when any value takes the place of another", () => {
    fc.assert(
      fc.property(fc.nat(), fc.jsonValue({ maxDepth: 2 }), (choice, replacement) => {
        const value = JSON.parse(document.toString());
        const slots = slotsOf(value);
        const [parent, key] = slots[choice % slots.length];
        parent[key] = replacement;
        expectParsedOrNamed(Buffer.from(JSON.stringify(value)));
      }),
      { numRuns: 500 },
    );
  });

  it("gives a named error for an extra field nested deeper than the call stack", () => {
    const deep = `,"more":${"[".repeat(200_000)}${"]".repeat(200_000)}}`;
    expect(() => parse(Buffer.from(document.toString().slice(0, -1) + deep))).toThrow(
      expect.objectContaining(NAMED_ERROR),
    );
  });
});

describe("a damaged bundle", () => {
  it("is refused with a named error, whichever file is changed or lost", async () => {
    const bundle = join(scratchFolder(), "bundle");
    const receipt = await writeBundle(bundle, { scope: "tenant", generation: "1" }, records);
    const paths = fc.constantFrom(...Object.keys(filesIn(bundle)));

    await fc.assert(
      fc.asyncProperty(paths, fc.option(splices), async (path, splice) => {
        const original = readFileSync(join(bundle, path));
        const damaged = splice && spliced(original, splice);
        fc.pre(!damaged?.equals(original));
        if (damaged) put(bundle, path, damaged);
        else rmSync(join(bundle, path));
        try {
          await expect(verifyBundle(bundle, { receipt })).rejects.toMatchObject(NAMED_ERROR);
        } finally {
          put(bundle, path, original);
        }
      }),
      { numRuns: 200 },
    );
  });
});
