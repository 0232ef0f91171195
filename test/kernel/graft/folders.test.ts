import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { verifyBundle } from "../../../lib/kernel/graft/bundle.ts";
import { openFolder } from "../../../lib/kernel/graft/folder-reader.ts";
import { writeObjects } from "../../../lib/kernel/graft/folder-writer.ts";
import { decisionKey } from "../../../lib/kernel/graft/manifest.ts";
import { READ_AHEAD_MIN_FILES } from "../../../lib/kernel/graft/read-ahead.ts";
import { certifyFolder, writeBundle, writeFolder } from "../../support/graft-folders.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { collect, filesIn, put, refusedWith, revision, sample } from "./fixtures.ts";

const { note, report, withdrawn, records } = sample();
const content = `content/${sha256(note.payload)}`;
const large = revision("film", Buffer.alloc(3 * 2 ** 20, 7));

async function written(from = records) {
  const store = join(scratchFolder(), "store");
  await writeFolder(store, from);
  return store;
}

function replaceWithFifo(path: string) {
  rmSync(path);
  execFileSync("mkfifo", [path]);
}

function replaceWithLink(path: string) {
  const moved = join(scratchFolder(), "moved");
  renameSync(path, moved);
  symlinkSync(moved, path);
}

describe("reading a folder", () => {
  it("takes locks and empty kinds, reports progress and changes nothing", async () => {
    const store = await written([note]);
    put(store, "locks/store.lock", "ignored");
    mkdirSync(join(store, "decisions"));
    const before = readdirSync(store, { recursive: true });
    const progress = [];

    const folder = await certifyFolder(store, {}, (event) => progress.push(event));

    expect(folder).toMatchObject({ objectCount: 2, recordCount: 1, totalBytes: note.document.length + 14 });
    expect(progress.at(-1)).toEqual({ phase: "payloads", done: 1, total: 1 });
    expect(readdirSync(store, { recursive: true })).toEqual(before);
  });

  it.each([
    ["store.json", replaceWithFifo],
    ["store.json", replaceWithLink],
    ["store.json", rmSync],
    [content, replaceWithFifo],
    ["revisions", replaceWithLink],
    [`decisions/${sha256("reviews")}`, replaceWithLink],
  ])("names %s when it is not what it should be (%#)", async (path, damage) => {
    const store = await written();
    damage(join(store, path));
    await expect(certifyFolder(store)).rejects.toMatchObject(refusedWith("unreadable_entry", path));
  });

  it.each([".DS_Store", "revisions/notes.txt", `decisions/${sha256("reviews")}/1.json`])(
    "names a stray %s",
    async (path) => {
      const store = await written();
      put(store, path, "");
      await expect(certifyFolder(store)).rejects.toMatchObject(refusedWith("unknown_entry", path));
    },
  );

  it.each([
    ["digest_mismatch", (store) => put(store, content, "A private note")],
    ["unreadable_entry", (store) => replaceWithFifo(join(store, content))],
    ["unreadable_entry", (store) => replaceWithLink(join(store, content))],
    ["source_changed", (store) => put(store, `content/${sha256("late")}`, "late")],
    ["source_changed", (store) => rmSync(join(store, "revisions", report.digest))],
  ])("notices a change made after certification: %s", async (code, change) => {
    const store = await written();
    const folder = await certifyFolder(store);
    change(store);
    await expect(collect(folder.records())).rejects.toMatchObject(refusedWith(code));
  });

  it("refuses too many objects before it reads one", async () => {
    const store = await written();
    put(store, `revisions/${note.digest}`, "damaged");
    await expect(openFolder(store, { maxObjects: 8 })).rejects.toMatchObject(refusedWith("limit", "8 objects"));
  });

  it("copies a document that is not canonical byte for byte", async () => {
    const document = Buffer.from(`${note.document}\n`);
    const store = await written([{ ...note, document, digest: sha256(document) }]);
    expect(await collect((await openFolder(store)).records())).toMatchObject([{ document }]);
  });

  it("streams a large payload, as often as it is opened", async () => {
    const store = await written([large]);
    const folder = await certifyFolder(store);
    const [{ payload }] = await collect(folder.records());

    expect(sha256(Buffer.concat(await collect(payload.open())))).toBe(sha256(large.payload));
    expect(filesIn(await written([{ ...large, payload }]))).toEqual(filesIn(store));
  });

  it("never yields the whole of a damaged large payload, and checks one that nobody opened", async () => {
    const store = await written([large]);
    put(store, `content/${sha256(large.payload)}`, Buffer.alloc(large.payload.length, 8));
    let received = 0;
    const readAll = async () => {
      for await (const { payload } of (await openFolder(store)).records()) {
        for await (const chunk of payload.open()) received += chunk.length;
      }
    };

    await expect(readAll()).rejects.toMatchObject(refusedWith("digest_mismatch"));
    expect(received).toBeLessThan(large.payload.length);
    await expect(collect((await openFolder(store)).records())).rejects.toMatchObject(refusedWith("digest_mismatch"));
  });
});

// Several threads read, however few cores this machine has.
vi.mock("node:os", async (original) => ({ ...(await original()), availableParallelism: () => 4 }));

describe("reading a folder with enough files for other threads", () => {
  it("lends each payload whole, when there are more batches than memory for them", async () => {
    const store = join(scratchFolder(), "store");
    const all = Array.from({ length: 5 * READ_AHEAD_MIN_FILES }, (_, n) => revision(`item-${n}`, `payload ${n}`));
    await writeObjects(store, all);
    const seen = [];

    for await (const { digest, payload } of (await openFolder(store)).records({ lends: true })) {
      if (seen.length % 1000 === 0) await setTimeout(20);
      seen.push(`${digest} ${payload}`);
    }

    expect(seen.sort()).toEqual(all.map(({ digest, payload }) => `${digest} ${payload}`).sort());
  });

  const many = Array.from({ length: READ_AHEAD_MIN_FILES }, (_, n) => revision(`item-${n}`, "x".repeat(n * 9)));
  const victim = `content/${sha256(many[700].payload)}`;

  it("yields every byte, and names each damaged file", async () => {
    const store = join(scratchFolder(), "store");
    await writeObjects(store, many);
    const folder = await certifyFolder(store);
    const summary = (all) => all.map((each) => [each.digest, sha256(each.document), sha256(each.payload)]).sort();

    expect(summary(await collect(folder.records()))).toEqual(summary(many));

    put(store, victim, "y".repeat(6300));
    await expect(collect(folder.records())).rejects.toMatchObject(refusedWith("digest_mismatch", victim));
    put(store, victim, "x".repeat(6301));
    await expect(certifyFolder(store)).rejects.toMatchObject(refusedWith("size_mismatch", victim));
    replaceWithFifo(join(store, victim));
    await expect(collect(folder.records())).rejects.toMatchObject(refusedWith("unreadable_entry", victim));
  });
});

describe("writing a folder", () => {
  it("fills an empty folder from records in any order", async () => {
    const store = join(scratchFolder(), "store");
    mkdirSync(store);
    const manifest = await writeFolder(store, [...records.toReversed(), ...records]);
    expect((await certifyFolder(store)).manifest).toEqual(manifest);
  });

  it("leaves a destination that holds something alone, and names an absent parent", async () => {
    const parent = scratchFolder();
    put(parent, "store/mine", "mine");

    await expect(writeFolder(join(parent, "store"), records)).rejects.toMatchObject(refusedWith("destination_exists"));
    await expect(writeFolder(join(parent, "a/b"), records)).rejects.toMatchObject(refusedWith("invalid_destination"));
    expect(filesIn(parent)).toEqual({ "store/mine": sha256("mine") });
  });

  it("says that a destination is a symbolic link, though the folder behind it is empty", async () => {
    const link = join(scratchFolder(), "link");
    symlinkSync(scratchFolder(), link);

    await expect(writeFolder(link, records)).rejects.toMatchObject(refusedWith("invalid_destination", "symbolic link"));
    expect(readdirSync(link)).toEqual([]);
  });

  function* failing() {
    yield note;
    throw new Error("The source failed.");
  }

  it.each([
    ["a source that fails", failing(), { message: "The source failed." }],
    ["an absent dependency", [report], refusedWith("missing_object")],
    ["a wrong payload", [{ ...note, payload: Buffer.from("A private note") }], refusedWith("digest_mismatch")],
    ["a wrong digest", [{ ...note, digest: report.digest }], refusedWith("digest_mismatch")],
  ])("leaves nothing after %s", async (_, source, expected) => {
    const parent = scratchFolder();
    await expect(writeFolder(join(parent, "store"), source)).rejects.toMatchObject(expected);
    expect(readdirSync(parent)).toEqual([]);
  });
});

describe("bundles", () => {
  const labels = { scope: 'tenant </é> ,"objects":[', generation: '"'.repeat(1024) };
  const bundled = async () => {
    const bundle = join(scratchFolder(), "bundle");
    return { bundle, receipt: await writeBundle(bundle, labels, records) };
  };

  it("verifies with its receipt or without one, and is never overwritten", async () => {
    const { bundle, receipt } = await bundled();

    expect(receipt).toMatchObject({ ...labels, id: sha256(readFileSync(join(bundle, "bundle.json"))) });
    expect((await verifyBundle(bundle)).receipt).toEqual(receipt);
    expect((await verifyBundle(bundle, { receipt })).folder.recordCount).toBe(records.length);
    await expect(writeBundle(bundle, labels, records)).rejects.toMatchObject(refusedWith("destination_exists"));
  });

  it("refuses another receipt, and one of another shape", async () => {
    const { bundle, receipt } = await bundled();
    const verify = (changes) => verifyBundle(bundle, { receipt: { ...receipt, ...changes } });

    await expect(verify({ generation: "2" })).rejects.toMatchObject(refusedWith("receipt_mismatch", "generation"));
    await expect(verify({ more: 1 })).rejects.toMatchObject(refusedWith("invalid_receipt"));
  });

  const lastDecision = `objects/decisions/${decisionKey("reviews", 2, withdrawn.digest)}`;
  it.each([
    ["the end of a stream is lost", "invalid_bundle", (bundle) => rmSync(join(bundle, lastDecision))],
    ["its descriptor is lost", "invalid_bundle", (bundle) => rmSync(join(bundle, "bundle.json"))],
    ["it holds a third entry", "unknown_entry", (bundle) => put(bundle, "receipt.json", "{}")],
    ["its objects are a link", "unreadable_entry", (bundle) => replaceWithLink(join(bundle, "objects"))],
    ["it is a link", "unreadable_entry", replaceWithLink],
  ])("is refused when %s", async (_, code, damage) => {
    const { bundle } = await bundled();
    damage(bundle);
    await expect(verifyBundle(bundle)).rejects.toMatchObject(refusedWith(code));
  });
});
