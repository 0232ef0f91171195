import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { filesBelow } from "../../../lib/adapters/local/files.ts";
import { FolderObjectStore } from "../../../lib/adapters/local/folder-object-store.ts";
import { SEAL } from "../../../lib/adapters/local/log-format.ts";
import { LoggedFolderStore } from "../../../lib/adapters/local/logged-folder-store.ts";
import { connect } from "../../../lib/index.ts";
import { scratchFolder } from "../../support/scratch.ts";

const IMAGE = "images/s/1-a/";
const TAIL = `${IMAGE}tail/`;
const WRITER = ["--import", "tsx", join(import.meta.dirname, "log-process.ts")];

let root: string;
let log: string;
let store: LoggedFolderStore;
beforeEach(() => {
  root = scratchFolder();
  log = join(root, IMAGE, "writes+log");
  store = new LoggedFolderStore(root);
});

const bodyOf = (name: string) => `<body of ${name}>`;
const put = (name: string, body: string | Buffer = bodyOf(name), options = {}) =>
  store.put(TAIL + name, Buffer.from(body), { ifAbsent: true, ...options });
async function putInTurn(...names: string[]) {
  for (const name of names) await put(name);
}
const reopen = () => {
  store = new LoggedFolderStore(root);
};
const names = async () => (await store.list(TAIL)).map(({ key }) => key.slice(TAIL.length));
const text = async (name: string) => (await store.get(TAIL + name))?.toString();
const seals = () => readFileSync(log, "latin1").split(SEAL.toString("latin1")).length - 1;
async function filesWith(folder: string, wanted: string) {
  return (await filesBelow(folder)).filter((path) => readFileSync(join(folder, path)).includes(wanted));
}

describe("an image's log", () => {
  it("holds the small objects of everyday writes, and nothing else", async () => {
    const logged = ["claims/a", "rosters/a", "tail/a/b", "times/a/b"];
    for (const key of [...logged, "uploads/a"]) await store.put(IMAGE + key, Buffer.from(key));
    await put("large", Buffer.alloc(2 ** 17 + 1));
    reopen();
    expect((await filesBelow(join(root, IMAGE))).sort()).toEqual(["tail/large", "uploads/a", "writes+log"]);
    const keys = [...logged, "tail/large", "uploads/a"].sort().map((key) => IMAGE + key);
    for (const prefix of ["images/", "images/s/", IMAGE]) {
      expect((await store.list(prefix)).map(({ key }) => key)).toEqual(keys);
    }
    expect(await store.folders(IMAGE)).toEqual(["claims", "rosters", "tail", "times", "uploads"]);
  });

  it("answers concurrent reads each with its own range, or with nothing", async () => {
    await putInTurn("a", "b");
    const read = (name: string, range?) => store.get(TAIL + name, range).then((bytes) => bytes?.toString());
    const texts = await Promise.all([read("a"), read("none"), read("b", { offset: 9, length: 9 }), read("a")]);
    expect(texts).toEqual([bodyOf("a"), undefined, "b>", bodyOf("a")]);
  });

  it("keeps a key's record when a put of it shares a write with new ones", async () => {
    await put("a");
    expect(await Promise.all([put("b"), put("a", "other"), put("c")])).toEqual(["written", "exists", "written"]);
    reopen();
    expect([await names(), await text("a")]).toEqual([["a", "b", "c"], bodyOf("a")]);
  });

  it("syncs concurrent puts together, and shows none before that", async () => {
    await put("first");
    const before = seals();
    const writing = Promise.all(Array.from({ length: 32 }, (_, n) => put(`${n}`)));
    while (seals() === before) {
      expect(await names()).toEqual(["first"]);
      await setImmediate();
    }
    await writing;
    expect([seals() - before, (await names()).length]).toEqual([1, 33]);
  });

  it("leaves out a put whose signal fires while it waits, and keeps the others", async () => {
    await put("first");
    const deadline = new AbortController();
    const writes = [put("late", "late", { signal: deadline.signal }), put("kept")];
    deadline.abort(new Error("too late"));
    expect(await Promise.allSettled(writes)).toMatchObject([{ reason: { message: "too late" } }, { value: "written" }]);
    expect(await names()).toEqual(["first", "kept"]);
  });

  it("lets one rival win, whether it is a record, a large file or a file of an earlier version", async () => {
    const large = Buffer.alloc(2 ** 18);
    await new FolderObjectStore(root).put(`${TAIL}old`, Buffer.from("earlier"));
    const rivals = [put("a"), put("a", large), put("b", large), put("b"), put("old")];
    expect(await Promise.all(rivals)).toEqual(["written", "exists", "written", "exists", "exists"]);
    expect([await names(), await text("old")]).toEqual([["a", "b", "old"], "earlier"]);
  });

  it("never takes a payload for records, even when the head before it is destroyed", async () => {
    await putInTurn("inner");
    const inner = readFileSync(log);
    await store.purge(IMAGE);
    await put("outer", inner);
    await putInTurn("after");
    writeFileSync(log, readFileSync(log).fill(7, 0, SEAL.length + 4));
    reopen();
    expect((await names()).filter((name) => !name.startsWith("unreadable/"))).toEqual(["outer"]);
    expect(await store.get(`${TAIL}outer`)).toEqual(inner);
  });

  it.each([
    ["an erasure", () => store.erase([`${TAIL}b/1`]), ["a", "c"]],
    ["a filtered purge", () => store.purge("images/", (key) => key.endsWith("/b/1")), ["a", "c"]],
    ["a purge of its folder", () => store.purge(`${TAIL}b/`), ["a", "c"]],
    ["a put over it", () => put("b/1", "other", { ifAbsent: false }), ["a", "b/1", "c"]],
    ["a purge of the image", () => store.purge(IMAGE), []],
    ["a purge of the store", () => store.purge("images/s/"), []],
  ])("keeps no byte of an object after %s", async (_, remove, left) => {
    await putInTurn("a", "b/1", "c");
    expect(await filesWith(root, bodyOf("b/1"))).toHaveLength(1);
    await remove();
    expect([await filesWith(root, bodyOf("b/1")), await names()]).toEqual([[], left]);
    expect(await text("c")).toBe(left.length > 0 ? bodyOf("c") : undefined);
  });

  it("finishes puts that a purge overtakes, and brings back nothing that an erasure had read", async () => {
    for (let round = 0; round < 10; round++) {
      await putInTurn(`old-${round}`, "erased");
      const writes = Array.from({ length: 8 }, (_, n) => put(`new-${round}-${n}`));
      await Promise.all([store.erase([`${TAIL}erased`]), store.purge(IMAGE), ...writes]);
      expect(await filesWith(root, bodyOf(`old-${round}`))).toEqual([]);
    }
  });

  it.runIf(process.platform === "linux")("keeps no file open", async () => {
    const before = readdirSync("/proc/self/fd").length;
    await Promise.all(Array.from({ length: 50 }, (_, n) => store.put(`images/s${n}/1/tail/a`, Buffer.from("a"))));
    expect(await store.list("images/")).toHaveLength(50);
    expect(readdirSync("/proc/self/fd").length).toBeLessThanOrEqual(before);
  });
});

describe("a damaged log", () => {
  it.each(["nothing", "zeros"])("drops a last write that is cut short anywhere, with %s after it", async (after) => {
    await putInTurn("a", "b");
    const whole = readFileSync(log);
    const [start, end] = [whole.indexOf(bodyOf("a")) + bodyOf("a").length, whole.lastIndexOf(SEAL)];
    for (let cut = start; cut < end + SEAL.length; cut++) {
      writeFileSync(log, after === "zeros" ? Buffer.from(whole).fill(0, cut) : whole.subarray(0, cut));
      reopen();
      await put("c");
      reopen();
      expect(await names(), `at ${cut}`).toEqual(cut < end ? ["a", "c"] : ["a", "b", "c"]);
    }
  });

  it("loses only the record that has a changed byte, and shows that", async () => {
    await putInTurn("a", "b", "c");
    const whole = readFileSync(log);
    for (let place = 0; place < whole.lastIndexOf(SEAL) + SEAL.length; place++) {
      const changed = Buffer.from(whole);
      changed[place] ^= 0x40;
      writeFileSync(log, changed);
      reopen();
      const touched = ["a", "b", "c"].find((name) => {
        const end = whole.indexOf(bodyOf(name)) + bodyOf(name).length;
        return place < end && place >= whole.lastIndexOf(SEAL, end - 1) + SEAL.length;
      });
      const listed = await names();
      const intact = [];
      for (const name of listed) if ((await text(name)) === bodyOf(name)) intact.push(name);
      expect([intact, listed.length], `at ${place}`).toEqual([["a", "b", "c"].filter((name) => name !== touched), 3]);
    }
  });

  it.each([
    ["emptied", () => Buffer.alloc(0)],
    ["zeroed", (bytes) => bytes.fill(0)],
    ["overwritten", (bytes) => bytes.fill("junk")],
    ["overwritten from its first record on", (bytes) => bytes.fill("junk", SEAL.length)],
    ["zeroed in its first record", (bytes) => bytes.fill(0, SEAL.length, bytes.lastIndexOf(SEAL))],
  ])("does not read as empty once it is %s, also after more writes and an erasure", async (_, damage) => {
    await put("a");
    writeFileSync(log, damage(readFileSync(log)));
    const unreadable = expect.stringMatching(/^unreadable\/\d+$/);
    reopen();
    expect(await names()).toEqual([unreadable]);
    await putInTurn("b", "c");
    reopen();
    await store.erase([`${TAIL}b`]);
    expect(await names()).toEqual(["c", unreadable]);
  });

  it.each([
    ["deleted", () => rmSync(log), ["c"]],
    ["moved away with its folder", () => renameSync(join(root, IMAGE), join(root, "elsewhere")), ["c"]],
    ["overwritten with an older copy", (older) => writeFileSync(log, older), ["a", "c"]],
    [
      "replaced by an older copy",
      (older) => {
        writeFileSync(`${log}.old`, older);
        renameSync(`${log}.old`, log);
      },
      ["a", "c"],
    ],
  ])("is noticed when it is %s under the process, before or during a put", async (_, change, left) => {
    for (const turns of [0, 1, 2]) {
      await store.purge("elsewhere/");
      await store.purge(IMAGE);
      await put("a");
      const older = readFileSync(log);
      await put("b", Buffer.alloc(statSync(log).size));
      const writing = Promise.all([put("c"), store.put(`${IMAGE}claims/c`, Buffer.from("c"))]);
      let isDone = false;
      writing.then(() => (isDone = true));
      for (let turn = 0; turn < turns; turn++) await setImmediate();
      const expected = left.filter((name) => !isDone || name !== "c");
      change(older);
      await writing;
      expect(await names()).toEqual(expected);
      reopen();
      expect(await names()).toEqual(expected);
    }
  });

  it("costs a store only the write that it touches, and blocks a Forget until that is given up", async () => {
    const first = await connect(root);
    await first.store("s").save("earlier", "earlier");
    await first.store("s").backup();
    for (const id of ["a", "b", "c"]) await first.store("s").save(id, bodyOf(id));
    await first.close();
    const [path] = await filesWith(root, bodyOf("b"));
    const bytes = readFileSync(join(root, path));
    const start = bytes.lastIndexOf(SEAL, bytes.indexOf(bodyOf("b")));
    writeFileSync(join(root, path), bytes.fill(0, start, start + 80));

    const client = await connect(root);
    try {
      const notes = client.store("s");
      for (const id of ["a", "c"]) expect((await notes.read(await notes.latest(id))).text()).toBe(bodyOf(id));
      await expect(notes.latest("b")).rejects.toMatchObject({ code: "damaged" });
      await notes.save("d", "d");
      await expect(notes.forget({ ids: ["a"] }, { approve: true })).rejects.toMatchObject({ code: "damaged" });
      const giveUp = (await notes.restore("latest", { dryRun: true })).items.unapproved;
      expect(giveUp).toContainEqual(expect.stringContaining("/tail/unreadable/"));
      await notes.restore("latest", { giveUp });
      await notes.forget({ ids: ["a"] }, { approve: true });
      expect([await filesWith(root, bodyOf("a")), await filesWith(root, bodyOf("b"))]).toEqual([[], []]);
      expect((await notes.read(await notes.latest("c"))).text()).toBe(bodyOf("c"));
    } finally {
      await client.close();
    }
  });

  describe("to a store that a process has open", () => {
    /** Saves and reads two items, and then changes a bit of the log. A second call of the result mends it. */
    async function damageAt(text: string) {
      const client = await connect(root);
      onTestFinished(() => client.close());
      const notes = client.store("s");
      for (const id of ["a", "b"]) await notes.save(id, bodyOf(id));
      await notes.getMany(["a", "b"]);
      const path = join(root, (await filesWith(root, bodyOf("b")))[0]);
      const place = readFileSync(path).lastIndexOf(text);
      const flip = async () => {
        // A file's times advance in ticks.
        await setTimeout(20);
        const bytes = readFileSync(path);
        bytes[place] ^= 1;
        writeFileSync(path, bytes);
      };
      await flip();
      return { notes, flip };
    }

    it("shows in doctor, although the process has read the write before", async () => {
      const { notes } = await damageAt('"kind"');
      expect((await notes.doctor()).findings).toMatchObject([{ code: "content_lost" }]);
    });

    it("blocks a Forget only until a sound copy of the log is back", async () => {
      const { notes, flip } = await damageAt("tail/revisions/");
      await expect(notes.forget({ ids: ["a"] }, { approve: true })).rejects.toMatchObject({ code: "damaged" });
      await flip();
      expect(await notes.check({ deep: true })).toMatchObject({ damage: [] });
      await notes.forget({ ids: ["a"] }, { approve: true });
      expect([await filesWith(root, bodyOf("a")), (await notes.get("b")).text()]).toEqual([[], bodyOf("b")]);
    });
  });
});

describe("a process that writes to a log", () => {
  async function expectAcknowledged(keys: string[]) {
    reopen();
    for (const key of keys) expect((await store.get(key))?.toString()).toBe(key.repeat(50));
    expect((await names()).filter((name) => name.startsWith("unreadable/"))).toEqual([]);
  }

  it("loses no acknowledged put to kill -9", async () => {
    const acknowledged: string[] = [];
    for (const writers of [1, 32, 5]) {
      const child = spawn(process.execPath, [...WRITER, root, `${TAIL}${writers}/`, `${writers}`]);
      let output = "";
      child.stdout.on("data", (chunk) => {
        output += chunk;
        if (output.length > 5000) child.kill("SIGKILL");
      });
      expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
      acknowledged.push(...output.split("\n").slice(0, -1));
    }
    await expectAcknowledged(acknowledged);
  });

  it("fails cleanly when the disk refuses a write, and leaves the log usable", async () => {
    const node = [process.execPath, ...WRITER, root, TAIL, "1"];
    const { stdout } = await promisify(execFile)("sh", ["-c", 'ulimit -f 1024 && exec "$@"', "sh", ...node]);
    const keys = stdout.trim().split("\n");
    expect([keys.pop(), keys.length > 100]).toEqual(["EFBIG", true]);
    await put("later");
    await expectAcknowledged(keys);
    expect(await names()).toHaveLength(keys.length + 1);
  });
});
