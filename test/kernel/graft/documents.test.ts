import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { canonicalJson } from "../../../lib/kernel/graft/canonical.ts";
import { decide, encodeDecision, parseDecision } from "../../../lib/kernel/graft/decision.ts";
import { buildManifest } from "../../../lib/kernel/graft/manifest.ts";
import { dedupeReferences } from "../../../lib/kernel/graft/reference.ts";
import { parseRevision } from "../../../lib/kernel/graft/revision.ts";
import { closure, encodeSelection } from "../../../lib/kernel/graft/selection.ts";
import { assertReadableText, assertText, checkedText, compareUtf8 } from "../../../lib/kernel/graft/text.ts";
import { collect, errorWith, refusedWith, request, sample } from "./fixtures.ts";

const reference = (id: string) => ({ id, revision: sha256(id) });

describe("text", () => {
  it.each(["", " a", "a ", "a\n", "a\u0085", "a\u2028", "\ud800", "é".repeat(513), 7])("refuses %j", (value) => {
    expect(() => assertText(value, "actor")).toThrow(errorWith("invalid_text", "The actor"));
  });

  it.each(["\u00a0a\u3000", "\ufeff", "😀", "é".repeat(512)])("takes %j", (value) => {
    expect(() => assertText(value, "actor")).not.toThrow();
  });

  it("sorts as UTF-8 bytes do", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "é", "\ud7ff", "\ue000", "\uff5e", "😀", "😁"), maxLength: 3 });
    fc.assert(
      fc.property(text, text, (a, b) => {
        expect(Math.sign(compareUtf8(a, b))).toBe(Buffer.compare(Buffer.from(a), Buffer.from(b)));
      }),
    );
  });

  it.each([[[97, 0]], [[97, 0xff]], [[0xe2, 0x82]]])("refuses the bytes %j only as text/", async (values) => {
    const bytes = Buffer.from(values);
    const streamed = (type: string) => collect(checkedText(type, Readable.from([bytes])));

    expect(() => assertReadableText("TEXT/plain", bytes)).toThrow(errorWith("unreadable_text"));
    expect(() => assertReadableText("image/png", bytes)).not.toThrow();
    await expect(streamed("Text/plain")).rejects.toMatchObject(refusedWith("unreadable_text"));
    expect(await streamed("image/png")).toEqual([bytes]);
  });

  it("streams a character that is split between chunks", async () => {
    const chunks = [...Buffer.from("😀")].map((byte) => Buffer.of(byte));
    expect(await collect(checkedText("text/plain", Readable.from(chunks)))).toEqual(chunks);
  });

  it("escapes a slash only after <", () => {
    expect(canonicalJson({ a: "</é/>" }).toString()).toBe('{"a":"<\\/é/>"}');
  });
});

describe("reading a revision", () => {
  const stored = sample().report.document;
  const edited = (from: string, to: string) => Buffer.from(stored.toString().replace(from, to));

  it.each([
    ['"format":1,', '\n "format" : 1 ,\t'],
    ['"size":0', '"size":0.0'],
    ['"report"', '"\\u0072eport"'],
    ['"id"', '"\\u0069d"'],
    ["<\\/", "</"],
  ])("takes %s written as %j", (from, to) => {
    expect(parseRevision(edited(from, to))).toEqual(parseRevision(stored));
  });

  const first = canonicalJson(parseRevision(stored).dependencies[0]).toString();
  it.each([
    ['"format":1', '"format":1.0'],
    ['"format":1', '"format":2'],
    ['"format":1,"id":"report"', '"id":"report","format":1'],
    ['"id":"report"', '"id":"\\"\\\\","id":"report"'],
    ['"id":"copy"', '"id":"copy","id":"copy"'],
    ['"id":"copy"', '"id":"copy","more":1'],
    ['"size":0', '"size":0.5'],
    ['"size":0', '"size":2147483648'],
    ['"size":0', '"size":"0"'],
    ["[", `[${first},`],
    ["{", "\ufeff{"],
    ["{", "{/**/"],
  ])("refuses %s written as %j", (from, to) => {
    expect(() => parseRevision(edited(from, to))).toThrow(errorWith("invalid_revision"));
  });
});

describe("selections", () => {
  const graph = { a: ["c", "b"], b: ["d"], c: ["d", "e"], d: [], e: [] };
  const dependenciesOf = (level) => level.map(({ id }) => graph[id].map(reference));

  it("dedupes references in order, and drops other fields", () => {
    const list = [{ ...reference("b"), store: "s" }, reference("a"), reference("b")];
    expect(dedupeReferences(list)).toEqual([reference("b"), reference("a")]);
  });

  it("finds the closure breadth-first, with one call for each level", async () => {
    const levels: number[] = [];
    const found = await closure([reference("a")], (level) => levels.push(level.length) && dependenciesOf(level), 5);

    expect(found).toEqual([..."acbde"].map(reference));
    expect(levels).toEqual([1, 2, 2]);
  });

  it("refuses a closure past the limit, and an empty selection", async () => {
    await expect(closure([reference("a")], dependenciesOf, 4)).rejects.toMatchObject(refusedWith("limit"));
    expect(() => encodeSelection({ roots: [], artifacts: [] })).toThrow(errorWith("empty_selection"));
  });
});

describe("deciding", () => {
  const first = parseDecision(encodeDecision(1, request()));
  const withdrawal = request({ key: "k2", previous: first.id, action: "withdraw" });
  const second = parseDecision(encodeDecision(2, withdrawal));

  it("allows a new record, and answers a retry with the existing one", () => {
    expect(decide(request(), { head: undefined, sameKey: undefined })).toBeUndefined();
    expect(decide(withdrawal, { head: first, sameKey: undefined })).toBeUndefined();
    expect(decide(request(), { head: first, sameKey: first })).toBe(first);
  });

  it.each([
    ["key_reused", request({ reason: "Other words" }), second, first],
    ["stale_retry", request(), second, first],
    ["head_mismatch", request({ key: "k3" }), first, undefined],
    ["bad_withdrawal", { ...withdrawal, purpose: "audit" }, first, undefined],
    ["bad_withdrawal", { ...withdrawal, key: "k3", previous: second.id }, second, undefined],
    ["invalid_text", request({ actor: "" }), undefined, undefined],
  ])("refuses with %s", (code, wanted, head, sameKey) => {
    expect(() => decide(wanted, { head, sameKey })).toThrow(errorWith(code));
  });
});

describe("manifests", () => {
  const entries = Array.from({ length: 1100 }, (_, size) => {
    const digest = sha256(String(size));
    return { kind: "content" as const, key: digest, size, digest };
  });

  it("gives an empty store Graft's id", () => {
    expect(buildManifest([]).id).toBe("65487a4f587bee4eff00304a2896ebc69d66a5c64b28ceab5117da0bc324f155");
  });

  it("hashes in pieces what Graft hashes whole, sorted and without repeats", () => {
    const objects = entries.toSorted((a, b) => compareUtf8(a.key, b.key));
    const { format, id } = buildManifest([...entries, ...entries]);
    expect(id).toBe(sha256(canonicalJson({ format, objects })));
  });

  it("refuses two different entries for one key", () => {
    expect(() => buildManifest([entries[0], { ...entries[0], size: 9 }])).toThrow(errorWith("invalid_manifest"));
  });
});
