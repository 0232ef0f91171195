import { describe, expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { encodeRevision, parseRevision } from "../../../lib/kernel/graft/revision.ts";

const need = (id: string) => ({ id, revision: sha256("need") });
const USUAL = encodeRevision({
  id: "a b",
  payload: sha256(""),
  size: 10,
  mediaType: "x/y",
  dependencies: [need("p"), need("q")],
});

function outcome(bytes: Uint8Array) {
  try {
    return parseRevision(bytes);
  } catch (error) {
    return (error as Error).message;
  }
}

/** Only a Buffer takes the short cut for plain revisions, so a bare array gives the full parser's answer. */
const expectSameAsFullParser = (bytes: Buffer) =>
  expect(outcome(bytes), bytes.toString("latin1")).toEqual(outcome(new Uint8Array(bytes)));

describe("the short cut for plain revisions", () => {
  it("gives what the full parser gives when any one byte is changed, added or dropped", () => {
    for (let place = 0; place <= USUAL.length; place++) {
      const [before, from] = [USUAL.subarray(0, place), USUAL.subarray(place)];
      expectSameAsFullParser(Buffer.concat([before, from.subarray(1)]));
      for (const byte of Buffer.from(' "\\<,0pF}\n\x1f\x7f\xe9', "latin1")) {
        expectSameAsFullParser(Buffer.concat([before, Buffer.of(byte), from.subarray(1)]));
        expectSameAsFullParser(Buffer.concat([before, Buffer.of(byte), from]));
      }
    }
  });

  it.each([
    ['"a b"', '""'],
    ['"a b"', `"${"a".repeat(1024)}"`],
    ['"a b"', `"${"a".repeat(1025)}"`],
    ['"size":10', '"size":999999999'],
    ['"size":10', '"size":2147483648'],
  ])("agrees with it at the limit of %s (case %#)", (usual, other) => {
    expectSameAsFullParser(Buffer.from(USUAL.toString().replace(usual, other)));
  });
});
