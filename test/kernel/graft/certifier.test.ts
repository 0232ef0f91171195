import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { Certifier, entriesOf } from "../../../lib/kernel/graft/certifier.ts";
import { parseDecision } from "../../../lib/kernel/graft/decision.ts";
import { buildManifest, decisionKey } from "../../../lib/kernel/graft/manifest.ts";
import { parseRevision } from "../../../lib/kernel/graft/revision.ts";
import { parseObject } from "../../../lib/kernel/graft/stored-object.ts";
import { decision, errorWith, revision, sample, selection } from "./fixtures.ts";

function objectsOf({ kind, digest, document, payload }) {
  const content = { kind: "content", key: sha256(payload), size: payload.length };
  if (kind === "content") return [content];
  if (kind === "revision") return [parseObject("revisions", digest, document), content];
  if (kind === "selection") return [parseObject("selections", digest, document)];
  const { stream, sequence } = parseDecision(document);
  return [parseObject("decisions", decisionKey(stream, sequence, digest), document)];
}

function certify(objects, limits = {}) {
  const certifier = new Certifier(limits);
  for (const object of objects) certifier.add(object);
  return certifier.finish();
}

describe("the certifier", () => {
  const { note, copy, report, chosen, accepted, withdrawn, orphan, records } = sample();
  const objects = records.flatMap(objectsOf);
  const without = (gone) => records.filter((each) => each !== gone);

  it("gives one result for any order and any repeats", () => {
    const expected = buildManifest(entriesOf(certify(objects)));
    fc.assert(
      fc.property(fc.shuffledSubarray([...objects, ...objects], { minLength: objects.length * 2 }), (shuffled) => {
        const inventory = certify(shuffled);
        expect(buildManifest(entriesOf(inventory))).toEqual(expected);
        expect(inventory).toMatchObject({ objectCount: 9, orphans: [{ digest: orphan.digest }] });
        expect(inventory.decisions.map(({ digest }) => digest)).toEqual([accepted.digest, withdrawn.digest]);
      }),
    );
  });

  const again = { selection: chosen.digest, key: "k3", previous: withdrawn.digest };
  it.each([
    ["an absent dependency", without(note), "missing_object", note.digest],
    ["an absent selection", without(chosen), "missing_object", chosen.digest],
    ["a gap in a stream", without(accepted), "invalid_stream", withdrawn.digest],
    ["a reference with another id", [note, revision("x", "", [{ ...note, id: "y" }])], "id_mismatch", note.digest],
    ["a short closure", [...records, selection([report], [report, note])], "invalid_selection", "selections/"],
    ["a long closure", [...records, selection([note], [note, copy])], "invalid_selection", "selections/"],
    [
      "two withdrawals in a row",
      [...records, decision(3, { ...again, action: "withdraw" })],
      "bad_withdrawal",
      "0003-",
    ],
    ["a repeated key", [...records, decision(3, { ...again, key: "k1" })], "invalid_stream", "same key"],
  ])("refuses %s, in either order", (_, broken, code, named) => {
    const fed = broken.flatMap(objectsOf);
    expect(() => certify(fed)).toThrow(errorWith(code, named));
    expect(() => certify(fed.toReversed())).toThrow(errorWith(code, named));
  });

  it("refuses absent content, a wrong size, a misplaced decision and a cycle", () => {
    const [stored, content] = objectsOf(note);
    const [record] = objectsOf(accepted);
    const loop = { ...stored, document: { ...parseRevision(note.document), dependencies: [note] } };

    expect(() => certify([stored])).toThrow(errorWith("missing_object", content.key));
    expect(() => certify([{ ...content, size: 1 }, stored])).toThrow(errorWith("size_mismatch", note.digest));
    expect(() => certify([{ ...record, key: decisionKey("other", 1, accepted.digest) }])).toThrow(
      errorWith("invalid_stream"),
    );
    expect(() => certify([loop, content])).toThrow(errorWith("cycle", note.digest));
  });

  it.each([
    ["maxObjects", 9],
    ["maxTotalBytes", records.reduce((total, { document }) => total + document.length, 25)],
    ["maxPayloadBytes", 14],
    ["maxClosureBytes", 28],
    ["maxRevisionBytes", report.document.length],
    ["maxMetadataBytes", accepted.document.length + withdrawn.document.length],
  ])("passes at exactly %s, and refuses one below", (name, value) => {
    expect(certify(objects, { [name]: value }).objectCount).toBe(9);
    expect(() => certify(objects, { [name]: value - 1 })).toThrow(errorWith("limit"));
  });

  it("keeps each person's revisions together, whatever they share", () => {
    const draft = revision("template", "draft");
    const template = revision("template", "final", [draft]);
    const people = Array.from({ length: 8 }, (_, person) => {
      const inputs = [revision(`${person}/a`, ""), revision(`${person}/b`, "")];
      const letter = revision(`${person}/letter`, "", [template, ...inputs]);
      return [...inputs, letter, revision(`${person}/reply`, "", [letter])];
    });
    const all = [
      draft,
      template,
      ...people.flat(),
      revision(
        "summary",
        "",
        people.map((own) => own[3]),
      ),
    ];

    fc.assert(
      fc.property(fc.shuffledSubarray(all, { minLength: all.length }), (shuffled) => {
        const order = certify(shuffled.flatMap(objectsOf)).revisions.map(({ digest }) => digest);
        for (const { digest, document } of all) {
          for (const each of parseRevision(document).dependencies) {
            expect(order.indexOf(each.revision)).toBeLessThan(order.indexOf(digest));
          }
        }
        for (const own of people) {
          const places = own.map(({ digest }) => order.indexOf(digest));
          expect(Math.max(...places) - Math.min(...places)).toBe(own.length - 1);
        }
      }),
      { numRuns: 20 },
    );
  });

  it("follows a chain deeper than the call stack", () => {
    const chain = [revision("link", "")];
    while (chain.length < 20_000) chain.push(revision("link", "", [chain.at(-1)]));

    const { revisions } = certify(chain.toReversed().flatMap(objectsOf));

    expect(revisions.map(({ digest }) => digest)).toEqual(chain.map(({ digest }) => digest));
  });
});
