import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { beforeEach, expect, it } from "vitest";
import { sum } from "../../../lib/kernel/common/collections.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import type { ObjectStore } from "../../../lib/kernel/ports/object-store.ts";

export const bytes = (text: string): Buffer => Buffer.from(text);

async function* chunks(...parts: (string | Buffer | Error)[]): AsyncGenerator<Buffer> {
  for (const part of parts) {
    if (part instanceof Error) {
      // Time for a careless store to commit what it has.
      await new Promise((resolve) => setTimeout(resolve, 30));
      throw part;
    }
    yield Buffer.from(part);
  }
}

/** `create` gives an empty bucket, a sibling of those it gave before. */
export function objectStoreContract(create: () => Promise<ObjectStore>): void {
  let store: ObjectStore;
  beforeEach(async () => {
    store = await create();
  });
  const keys = async (prefix: string) => (await store.list(prefix)).map(({ key }) => key);
  const scanned = async (key: string, range?) => {
    const parts: Buffer[] = [];
    const visit = (chunk: Buffer, offset: number) => {
      expect(offset).toBe(sum(parts, ({ length }) => length));
      parts.push(Buffer.from(chunk));
    };
    return (await store.scan(key, visit, range)) ? Buffer.concat(parts) : undefined;
  };
  const putAll = (...names: string[]) => Promise.all(names.map((name) => store.put(name, bytes(name))));

  it("reads as empty before the first write", async () => {
    expect(await store.get("a/b")).toBeUndefined();
    expect(await store.get("a/b", { offset: 3, length: 1 })).toBeUndefined();
    expect(await scanned("a/b")).toBeUndefined();
    expect(await store.getStream("a/b")).toBeUndefined();
    expect(await store.list("a/")).toEqual([]);
    expect(await store.folders("")).toEqual([]);
    expect(await store.purge("a/")).toBe(0);
  });

  it.each([0, 1, 3 * 2 ** 20 + 1])("returns %i bytes as they were put or streamed", async (size) => {
    const body = randomBytes(size + 5).subarray(5);
    await store.put("a/put", body, { sha256: sha256(body) });
    await store.putStream("a/streamed", chunks(body.subarray(0, 7), body.subarray(7), ""), size);
    for (const key of ["a/put", "a/streamed"]) {
      expect((await store.get(key))?.equals(body)).toBe(true);
      expect((await scanned(key))?.equals(body)).toBe(true);
      expect((await buffer((await store.getStream(key)) ?? chunks("absent"))).equals(body)).toBe(true);
    }
  });

  it.each([
    ["get", (key, range) => store.get(key, range)],
    ["scan", scanned],
  ])("cuts the range of a %s at the end of the object", async (_, read) => {
    await store.put("a/b", bytes("0123456789"));
    await store.put("a/empty", bytes(""));
    expect(await read("a/b", { offset: 2, length: 3 })).toEqual(bytes("234"));
    expect(await read("a/b", { offset: 8, length: 2 ** 40 })).toEqual(bytes("89"));
    expect(await read("a/b", { offset: 10, length: 1 })).toEqual(bytes(""));
    expect(await read("a/b", { offset: 99, length: 1 })).toEqual(bytes(""));
    expect(await read("a/empty", { offset: 0, length: 1 })).toEqual(bytes(""));
  });

  it("fails a scan with the error of its visitor", async () => {
    await store.put("a/b", bytes("0123456789"));
    const visit = () => {
      throw new Error("no more");
    };
    await expect(store.scan("a/b", visit)).rejects.toThrow("no more");
  });

  it("lets exactly one of many rivals write if absent", async () => {
    const rivals = Array.from({ length: 16 }, (_, index) => store.put("a/b", bytes(`${index}`), { ifAbsent: true }));
    const outcomes = await Promise.all(rivals);
    expect(outcomes.filter((outcome) => outcome === "written")).toHaveLength(1);
    expect(await store.get("a/b")).toEqual(bytes(`${outcomes.indexOf("written")}`));
  });

  it.each([
    ["is short", () => chunks("ab"), /shorter/],
    ["is long", () => chunks("abc", "d"), /longer/],
    ["fails midway", () => chunks("a", new Error("broken")), /broken/],
    ["fails after its last byte", () => chunks("abc", new Error("broken")), /broken/],
  ])("keeps the old object when a stream %s", async (_, body, message) => {
    await store.put("a/b", bytes("old"));
    await expect(store.putStream("a/b", body(), 3)).rejects.toThrow(message);
    expect(await store.get("a/b")).toEqual(bytes("old"));
    expect(await store.purge("a/")).toBe(1);
  });

  it("stores nothing from an empty stream that fails", async () => {
    await expect(store.putStream("a/b", chunks(new Error("broken")), 0)).rejects.toThrow("broken");
    expect(await store.folders("")).toEqual([]);
  });

  it("stores nothing once its signal has fired", async () => {
    const signal = AbortSignal.abort();
    await expect(store.put("a/b", bytes("x"), { signal })).rejects.toThrow();
    await expect(store.putStream("a/b", chunks("x"), 1, signal)).rejects.toThrow();
    expect(await store.folders("")).toEqual([]);
  });

  it("copies within a bucket and from a sibling, and the copy outlives changes to its source", async () => {
    const sibling = await create();
    await store.put("a/b", bytes("first"));
    expect(await store.copy(store, "a/b", "c/d")).toBe(true);
    expect(await store.copy(store, "a/b", "c/d")).toBe(true);
    expect(await sibling.copy(store, "a/b", "e/f")).toBe(true);
    expect(await store.copy(store, "a/absent", "c/x")).toBe(false);
    expect(await sibling.copy(store, "a/absent", "e/x")).toBe(false);
    await store.put("a/b", bytes("second"));
    expect(await store.get("a/b")).toEqual(bytes("second"));
    await store.purge("a/");
    expect([await store.get("c/d"), await sibling.get("e/f")]).toEqual([bytes("first"), bytes("first")]);
    expect(await keys("c/")).toEqual(["c/d"]);
  });

  it("lists in key order, with sizes, and keeps case apart", async () => {
    const names = ["s/A/x", "s/Zz", "s/_", "s/a-b", "s/a.b", "s/a/b/c", "s/a/x", "s/a0"];
    await putAll(...names.toReversed(), "s-2/x", "S/x");
    expect(await store.list("s/")).toEqual(names.map((key) => ({ key, size: key.length })));
    expect(await store.folders("")).toEqual(["S", "s", "s-2"]);
    expect(await store.folders("s/")).toEqual(["A", "a"]);
  });

  it("purges a prefix and nothing that merely starts the same", async () => {
    await putAll("s/img/a", "s/img/unknown/deep/b", "s/img2/a", "s/img.a", "s/IMG/a", "t/img/a");
    expect(await store.purge("s/img/")).toBe(2);
    expect(await keys("s/")).toEqual(["s/IMG/a", "s/img.a", "s/img2/a"]);
    expect(await store.folders("s/")).toEqual(["IMG", "img2"]);
    await store.purge("t/img/");
    expect(await store.folders("")).toEqual(["s"]);
    expect(await store.put("s/img/a", bytes("again"), { ifAbsent: true })).toBe("written");
  });

  it("purges only the keys that pass a filter", async () => {
    await putAll("S/a/1", "S/a/2", "S/B/1", "S/c/1", "t/a/1");
    expect(await store.purge("S/", (key) => ["S/a/1", "S/B/1", "t/a/1"].includes(key))).toBe(2);
    expect([...(await keys("S/")), ...(await keys("t/"))]).toEqual(["S/a/2", "S/c/1", "t/a/1"]);
    expect(await store.folders("S/")).toEqual(["a", "c"]);
    expect(await store.purge("S/", () => false)).toBe(0);
    expect(await store.put("S/B/1", bytes("again"), { ifAbsent: true })).toBe("written");
  });

  it("erases keys with all their versions, and nothing that merely starts the same", async () => {
    await putAll("s/img/1", "s/img/10", "s/img/2", "s/IMG/1", "s/whole/1", "t/img/1");
    await putAll("s/img/1", "s/whole/1");
    await store.erase(["s/img/1", "s/img/1", "s/whole/1", "s/img/absent", "s/absent/1"]);
    expect(await store.get("s/img/1")).toBeUndefined();
    expect([...(await keys("s/")), ...(await keys("t/"))]).toEqual(["s/IMG/1", "s/img/10", "s/img/2", "t/img/1"]);
    expect(await store.folders("s/")).toEqual(["IMG", "img"]);
    // A purge would count any version or delete marker that was left.
    expect(await store.purge("s/")).toBe(3);
    expect(await store.put("s/whole/1", bytes("again"), { ifAbsent: true })).toBe("written");
  });

  it("erases most of a large folder, and does no more when that is repeated", async () => {
    const names = Array.from({ length: 70 }, (_, index) => `s/img/${index}`);
    await putAll(...names);
    await putAll("s/img/69");
    for (const doomed of [[], names.slice(2), names.slice(2)]) await store.erase(doomed);
    expect(await keys("s/")).toEqual(names.slice(0, 2));
    expect(await store.purge("s/")).toBe(2);
  });

  it("hides an object by a provisional erasure, and leaves nothing of it after the final one", async () => {
    await putAll("s/img/1", "s/other/1");
    await store.erase(["s/img/1"], { isProvisional: true });
    expect(await store.get("s/img/1")).toBeUndefined();
    await store.erase(["s/img/1"]);
    expect(await store.folders("s/", { skipsUploads: true })).toEqual(["other"]);
  });

  it("writes into a folder that an erasure has emptied", async () => {
    await putAll("s/img/1");
    await store.erase(["s/img/1"]);
    expect(await store.folders("s/")).toEqual([]);
    await putAll("s/img/2");
    expect(await keys("s/")).toEqual(["s/img/2"]);
  });

  it.each(["", "s/", "s/../s/a"])("erases nothing if one of the keys is %j", async (key) => {
    await putAll("s/a");
    await expect(store.erase(["s/a", key])).rejects.toMatchObject({ code: "bad_key" });
    expect(await keys("s/")).toEqual(["s/a"]);
  });

  it.each(["", "/", "s", "../", "s/../", "s//"])("refuses to purge %j", async (prefix) => {
    await putAll("s/a");
    await expect(store.purge(prefix)).rejects.toMatchObject({ code: "bad_key" });
    expect(await keys("s/")).toEqual(["s/a"]);
  });

  it.each(["", "../a", "a/./b", "/a", "a/", "a b", "Ö", "a%2Fb", "a+1", "a\n"])("refuses the key %j", async (key) => {
    await expect(store.put(key, bytes("x"))).rejects.toMatchObject({ code: "bad_key" });
    await expect(store.get(key)).rejects.toMatchObject({ code: "bad_key" });
  });
}

/** For stores whose writes can hang on a body. */
export async function expectStalledStreamToAbort(store: ObjectStore): Promise<void> {
  const deadline = new AbortController();
  async function* stalled() {
    yield bytes("a");
    deadline.abort(new Error("too late"));
    await new Promise(() => {});
  }
  await expect(store.putStream("a/b", stalled(), 2, deadline.signal)).rejects.toThrow("too late");
  expect(await store.folders("")).toEqual([]);
}
