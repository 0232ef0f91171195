import { execFile } from "node:child_process";
import { readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { filesBelow } from "../../../lib/adapters/local/files.ts";
import { FolderObjectStore } from "../../../lib/adapters/local/folder-object-store.ts";
import { LoggedFolderStore } from "../../../lib/adapters/local/logged-folder-store.ts";
import { MemoryObjectStore } from "../../support/memory-object-store.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { bytes, expectStalledStreamToAbort, objectStoreContract } from "./object-store-contract.ts";

const newStore = () => new FolderObjectStore(join(scratchFolder(), "not/yet/made"));

describe("MemoryObjectStore", () => {
  objectStoreContract(async () => new MemoryObjectStore());
});

/** The part of a store that lies in one image's tail, as a store of its own. */
function tailOf(inner: LoggedFolderStore) {
  const root = "images/Store/1-a/tail/";
  const within =
    (method: string) =>
    (key: string, ...rest) =>
      inner[method](root + key, ...rest);
  return {
    ...Object.fromEntries(
      ["put", "putStream", "get", "scan", "getStream", "folders"].map((name) => [name, within(name)]),
    ),
    inner,
    copy: (source, from, to) => inner.copy(source.inner, root + from, root + to),
    list: async (prefix) =>
      (await inner.list(root + prefix)).map(({ key, size }) => ({ key: key.slice(root.length), size })),
    // An empty prefix stays empty, and is refused.
    purge: (prefix, only) => inner.purge(prefix && root + prefix, only && ((key) => only(key.slice(root.length)))),
    erase: (keys) => inner.erase(keys.map((key) => root + key)),
  };
}

describe("LoggedFolderStore, in a tail", () => {
  const newTail = () => tailOf(new LoggedFolderStore(join(scratchFolder(), "not/yet/made")));
  objectStoreContract(async () => newTail());

  it("gives up a stalled stream at its signal", () => expectStalledStreamToAbort(newTail()));
});

describe("FolderObjectStore", () => {
  objectStoreContract(async () => newStore());

  it("gives up a stalled stream at its signal", () => expectStalledStreamToAbort(newStore()));

  it("hides an unfinished write from listings, and purges it", async () => {
    const store = newStore();
    async function* interrupted() {
      yield bytes("a");
      expect(await store.list("s/")).toEqual([]);
      expect(await store.folders("s/")).toEqual(["img"]);
      expect(await store.purge("s/img/")).toBe(1);
      yield bytes("b");
    }
    await expect(store.putStream("s/img/a", interrupted(), 2)).rejects.toMatchObject({ code: "ENOENT" });
    expect(await filesBelow(store.root)).toEqual([]);
  });

  it("leaves no file when the disk refuses a write", async () => {
    const { root } = newStore();
    const script = `import { FolderObjectStore } from "./lib/adapters/local/folder-object-store.ts";
      await new FolderObjectStore(process.argv[1]).put("a/b", Buffer.alloc(2 ** 23)).catch((e) => console.log(e.code));`;
    const node = [process.execPath, "--import", "tsx", "--input-type=module", "-e", script, root];
    const { stdout } = await promisify(execFile)("sh", ["-c", 'ulimit -f 4096 && exec "$@"', "sh", ...node]);
    expect(stdout).toBe("EFBIG\n");
    expect(await filesBelow(root)).toEqual([]);
  });

  it("finishes writes that a purge overtakes", async () => {
    const store = newStore();
    for (let round = 0; round < 20; round++) {
      const writes = Array.from({ length: 8 }, (_, n) => store.put(`s/img/${n}/a`, bytes("x")));
      const [, ...outcomes] = await Promise.all([store.purge("s/img/"), ...writes]);
      expect(outcomes).toEqual(Array(8).fill("written"));
    }
  });

  it("writes again after its folder was removed", async () => {
    const store = newStore();
    await store.put("a/b", bytes("x"));
    await rm(store.root, { recursive: true });
    expect(await store.put("a/b", bytes("y"), { ifAbsent: true })).toBe("written");
  });

  it("uses file names that differ in more than case", async () => {
    const store = newStore();
    const names = ["acme", "Acme", "aCme", "ACME"];
    for (const name of names) await store.put(`${name}/a`, bytes(name));
    expect(new Set((await readdir(store.root)).map((name) => name.toLowerCase())).size).toBe(names.length);
  });

  it("shares a file within a bucket, but never with another bucket", async () => {
    const [content, backups] = [newStore(), newStore()];
    await content.put("a", bytes("x"));
    await content.copy(content, "a", "b");
    await backups.copy(content, "a", "b");
    expect((await stat(join(content.root, "b"))).nlink).toBe(2);
    expect((await stat(join(backups.root, "b"))).nlink).toBe(1);
  });

  it("throws when its folder cannot be read", async () => {
    const store = new FolderObjectStore(join(scratchFolder(), "file"));
    await writeFile(store.root, "");
    for (const call of [() => store.get("a/b"), () => store.list("a/"), () => store.folders("")]) {
      await expect(call()).rejects.toMatchObject({ code: "ENOTDIR" });
    }
  });
});
