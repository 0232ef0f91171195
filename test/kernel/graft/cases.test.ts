import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { verifyBundle } from "../../../lib/kernel/graft/bundle.ts";
import { encodeDecision, parseDecision } from "../../../lib/kernel/graft/decision.ts";
import { openFolder } from "../../../lib/kernel/graft/folder-reader.ts";
import { encodeRevision } from "../../../lib/kernel/graft/revision.ts";
import { encodeSelection, parseSelection } from "../../../lib/kernel/graft/selection.ts";
import { parseReleaseRoot, planRelease } from "../../../lib/kernel/graft/vocabulary.ts";
import { describeGraftCases, type GraftCase, payloadBytes } from "../../support/graft-cases.ts";
import { certifyFolder, writeBundle, writeFolder } from "../../support/graft-folders.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { collect, errorWith, filesIn, refusedWith } from "./fixtures.ts";

const REFUSALS = {
  "bad-marker": ["invalid_marker", "store.json"],
  "corrupt-content": ["digest_mismatch", "content/"],
  "corrupt-orphan": ["digest_mismatch", "content/"],
  "corrupt-revision": ["digest_mismatch", "revisions/"],
  "decision-fork": ["invalid_stream", "two records numbered 2"],
  "decision-gap": ["invalid_stream", "Record 1 of its stream is absent"],
  "decision-noncanonical": ["invalid_decision", "not canonical"],
  "decision-repeated-key": ["invalid_stream", "same key"],
  "decision-wrong-previous": ["head_mismatch", "decisions/"],
  "missing-content": ["missing_object", "content/"],
  "missing-dependency": ["missing_object", "refers to revisions/"],
  "missing-selection": ["missing_object", "selections/"],
  "reordered-fields": ["invalid_revision", "out of order"],
  "selection-order": ["invalid_selection", "closure"],
  "staging-file": ["unknown_entry", "content/staged-"],
  "unknown-entry": ["unknown_entry", ""],
  "unknown-lock": ["unknown_entry", "locks/"],
  "wrong-size": ["size_mismatch", "content/"],
};

function encodeSave({ id, media_type, payload, dependencies }) {
  const bytes = payloadBytes(payload);
  const mediaType = media_type ?? ("text" in payload ? "text/plain" : "application/octet-stream");
  return encodeRevision({ id, payload: sha256(bytes), size: bytes.length, mediaType, dependencies });
}

describeGraftCases("the format against Graft's own stores", ({ valid, broken }) => {
  const named = (name: string) => valid.find((each) => each.name === name) as GraftCase;
  const copyOf = (name: string) => {
    const copy = join(scratchFolder(), "store");
    cpSync(named(name).store, copy, { recursive: true });
    return copy;
  };

  it.each(valid)("certifies $name to Graft's manifest, and writes the same files back", async ({ store, json }) => {
    const folder = await certifyFolder(store);
    const copy = join(scratchFolder(), "copy");

    expect(JSON.stringify(folder.manifest)).toBe(JSON.stringify(json("expected.json").source_manifest));
    expect(await writeFolder(copy, folder.records())).toEqual(folder.manifest);
    expect(filesIn(copy)).toEqual(filesIn(store));
  });

  it.each(valid)("encodes the documents of $name as Graft does", async ({ store, json }) => {
    for (const op of json("ops.json").ops.filter(({ op }) => op === "save")) {
      if (op.result) expect(sha256(encodeSave(op))).toBe(op.result.revision);
      if (op.error?.code === "invalid_text") expect(() => encodeSave(op)).toThrow(errorWith("invalid_text"));
    }
    const folder = await openFolder(store);
    const records = await collect(folder.records());
    expect(records).toHaveLength(folder.recordCount);
    for (const { kind, document } of records) {
      if (kind === "selection") expect(encodeSelection(parseSelection(document))).toEqual(document);
      if (kind !== "decision") continue;
      const decision = parseDecision(document);
      expect(encodeDecision(decision.sequence, decision)).toEqual(document);
    }
  });

  it.each(broken)("refuses $name for its cause, in two passes or in one", async ({ name, store }) => {
    const expected = refusedWith(...REFUSALS[name]);

    await expect(certifyFolder(store)).rejects.toMatchObject(expected);
    await expect(openFolder(store).then((folder) => collect(folder.records()))).rejects.toMatchObject(expected);
  });

  it("refuses a symbolic link, even to the right bytes", async () => {
    const store = copyOf("seed-example");
    const path = `content/${readdirSync(join(store, "content"))[0]}`;
    rmSync(join(store, path));
    symlinkSync(join(named("seed-example").store, path), join(store, path));

    await expect(certifyFolder(store)).rejects.toMatchObject(refusedWith("unreadable_entry", path));
  });

  it("refuses an empty stream directory", async () => {
    const store = copyOf("streams");
    mkdirSync(join(store, "decisions", sha256("unused")));

    await expect(certifyFolder(store)).rejects.toMatchObject(refusedWith("invalid_stream", sha256("unused")));
  });

  const backups = valid.filter(({ directory }) => existsSync(join(directory, "bundle")));
  it.each(backups)("verifies the bundle of $name, and writes the same one", async ({ directory, json }) => {
    const receipt = json("receipt.json");
    const original = join(directory, "bundle");
    const copy = join(scratchFolder(), "bundle");

    const bundle = await verifyBundle(original, { receipt });

    expect(bundle.receipt).toEqual(receipt);
    expect(bundle.descriptor).toEqual(JSON.parse(readFileSync(join(original, "bundle.json"), "utf8")));
    expect(await writeBundle(copy, receipt, bundle.folder.records())).toEqual(receipt);
    expect(filesIn(copy)).toEqual(filesIn(original));
  });

  it("plans the saves of a vocabulary release as Graft made them", () => {
    const ops = named("vocabulary")
      .json("ops.json")
      .ops.filter(({ id }) => id?.startsWith("garden-1"));
    const part = (suffix: string) => payloadBytes(ops.find(({ id }) => id === `garden-1${suffix}`).payload);

    const { saves, root } = planRelease({
      bindings: part(":bindings"),
      vocabulary: part(":vocabulary"),
      dictionaries: [1, 2].map((n) => ({ source: part(`:dictionary:${n}`), export: part(`:export:${n}`) })),
      context: part(":context"),
    });

    expect(saves.map(({ id, mediaType }) => [id, mediaType])).toEqual(ops.map((op) => [op.id, op.media_type]));
    expect(root).toEqual(ops.at(-1).result);
    expect(parseReleaseRoot(part(""), ops.at(-1).dependencies).dictionaries).toMatchObject([
      { id: "beds" },
      { id: "pots" },
    ]);
  });
});
