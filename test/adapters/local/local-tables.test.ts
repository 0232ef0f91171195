import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ClassicLevel } from "classic-level";
import { beforeEach, describe, expect, it } from "vitest";
import { type LocalTables, openLocalTables } from "../../../lib/adapters/local/local-tables.ts";
import { openHome } from "../../support/local-home.ts";
import { scratchFolder } from "../../support/scratch.ts";

const FIXTURES = join(import.meta.dirname, "../../fixtures");
const WRITER = ["--import", "tsx", join(import.meta.dirname, "tables-process.ts")];
const ROW = { partition: "s", key: "1", value: "an-uncompressed-value" };
const DAMAGED = { code: "tables_damaged" };

let folder: string;
beforeEach(() => {
  folder = scratchFolder();
});

async function inTables<T>(use: (tables: LocalTables) => Promise<T>, at = folder): Promise<T> {
  const tables = await openLocalTables(at);
  return use(tables).finally(tables.close);
}

function inDatabase<T>(use: (database: ClassicLevel) => Promise<T>, at = folder): Promise<T> {
  const database = new ClassicLevel(at);
  return use(database).finally(() => database.close());
}

const filesNamed = (name: RegExp, at = folder) =>
  readdirSync(at)
    .filter((each) => name.test(each))
    .map((each) => join(at, each));
const holdsFormerRows = (at = folder) =>
  filesNamed(/\.(ldb|log)$/, at).some((file) => readFileSync(file).includes('{"pk":{"S"'));

/** Runs the writer with files limited to 64 KiB, which fails a write as a full disk does. */
async function writeOnFullDisk() {
  const command = ["-c", 'ulimit -f 128 && exec "$@"', "sh", process.execPath, ...WRITER, folder];
  return JSON.parse(
    (await promisify(execFile)("sh", command, { env: { ...process.env, TSX_DISABLE_CACHE: "1" } })).stdout,
  );
}

describe("local tables", () => {
  it("finish the writes that wait at a close, and answer nothing after it", async () => {
    const { journal, close } = await openLocalTables(folder);
    await journal.query("other", { descending: true, limit: 1 });
    const writes = Promise.all(["a", "b", ROW.value].map((value) => journal.put({ ...ROW, value })));
    await close();
    expect(await writes).toEqual([true, true, true]);
    const calls = [journal.get("s", "1"), journal.query("other", { descending: true, limit: 1 }), journal.put(ROW)];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ code: "tables_unavailable" })));
    expect(await inTables(({ journal }) => journal.query("s"))).toEqual([ROW]);
  });

  it("let other work run during a loop of reads", async () => {
    let hasRun = false;
    await inTables(async ({ work }) => {
      setImmediate(() => {
        hasRun = true;
      });
      for (let reads = 0; !hasRun && reads < 1e6; reads++) await work.get("s", "1");
      expect(hasRun).toBe(true);
    });
  });

  it.each([
    ["one changed letter", (bytes: Buffer) => bytes.fill("A", bytes.indexOf(ROW.value), bytes.indexOf(ROW.value) + 1)],
    ["an overwritten file", (bytes: Buffer) => bytes.fill("x")],
  ])("report %s to every kind of read", async (_, damage) => {
    await inTables(async () => {});
    // Each opening moves the rows written before it into a file of their own.
    await inTables(({ journal }) => journal.put(ROW));
    await inTables(async () => {});
    const file = filesNamed(/\.ldb$/).find((each) => readFileSync(each).includes(ROW.value));
    writeFileSync(file, damage(readFileSync(file)));

    await inTables(async ({ journal }) => {
      await expect(journal.get("s", "1")).rejects.toMatchObject(DAMAGED);
      await expect(journal.query("s")).rejects.toMatchObject(DAMAGED);
      await expect(journal.query("s", { descending: true, limit: 1 })).rejects.toMatchObject(DAMAGED);
      await expect(journal.put(ROW, "absent")).rejects.toMatchObject(DAMAGED);
    });
  });

  it("are neither read as empty nor deleted when the file CURRENT is lost", async () => {
    await inTables(({ journal }) => journal.put(ROW));
    await inTables(async () => {});
    const [current, aside] = [join(folder, "CURRENT"), join(scratchFolder(), "CURRENT")];
    renameSync(current, aside);
    await expect(openLocalTables(folder)).rejects.toMatchObject(DAMAGED);
    renameSync(aside, current);
    expect(await inTables(({ journal }) => journal.query("s"))).toEqual([ROW]);
  });

  it("report a lost file of rows", async () => {
    await inTables(({ journal }) => journal.put(ROW));
    await inTables(async () => {});
    for (const file of filesNamed(/\.ldb$/)) rmSync(file);
    await expect(openLocalTables(folder)).rejects.toMatchObject(DAMAGED);
  });

  it("open after a kill during their creation", async () => {
    for (const name of ["LOCK", "LOG", "MANIFEST-000001", "000001.dbtmp"]) writeFileSync(join(folder, name), "");
    expect(await inTables(({ journal }) => journal.put(ROW, "absent"))).toBe(true);
  });

  it("report a full disk, and keep every acknowledged row", async () => {
    const { written, code } = await writeOnFullDisk();
    expect([written > 0, code]).toEqual([true, "tables_unavailable"]);
    expect(await inTables(({ work }) => work.query("new"))).toHaveLength(written);
  });

  it("refuse a layout that they do not know", async () => {
    await inDatabase((database) => database.put("table~journal", '{"version":3}'));
    await expect(openLocalTables(folder)).rejects.toThrow(/newer Forgetgate/);
  });
});

describe("tables of version 1", () => {
  const hex = (text: string) => Buffer.from(text).toString("hex");

  async function writeFormerRows(count: number) {
    const rows = Array.from({ length: count }, (_, n) => ({
      partition: "Ö",
      key: `${n}`.padStart(6, "0"),
      value: randomBytes(40).toString("hex"),
    }));
    await inDatabase(async (database) => {
      await database.put("table~journal", '{"TableName":"journal"}');
      await database.batch(
        rows.map(({ partition, key, value }) => ({
          type: "put",
          key: `item-work~000000/${hex(partition)}/${hex(key)}/`,
          value: JSON.stringify({ pk: { S: partition }, sk: { S: key }, value: { S: value } }),
        })),
      );
    });
    await inDatabase((database) => database.open());
    return rows;
  }

  async function expectMigrated(rows, at = folder) {
    expect(await inTables(({ work }) => work.query("Ö"), at)).toEqual(rows);
    expect(holdsFormerRows(at)).toBe(false);
  }

  it.each(["home-1", "home-2", "home-3"])("in %s keep every row, and no old copy", async (name) => {
    const [tables, untouched] = [join(folder, "tables"), scratchFolder()];
    cpSync(join(FIXTURES, name), folder, { recursive: true });
    cpSync(tables, untouched, { recursive: true });
    const former = await inDatabase((database) => database.iterator({ lt: "table~" }).all(), untouched);
    expect([holdsFormerRows(tables), holdsFormerRows(untouched)]).toEqual([true, true]);

    const { ports, close } = await openHome(folder, { env: {} });
    for (const [address, stored] of former) {
      const { pk, sk, value } = JSON.parse(stored);
      expect(await ports[address.match(/journal|work/)[0]].get(pk.S, sk.S)).toBe(value.S);
    }
    await close();

    expect(holdsFormerRows(tables)).toBe(false);
    expect(await inDatabase((database) => database.keys().all(), tables)).toHaveLength(former.length + 2);
    expect(JSON.parse(readFileSync(join(folder, "format.json"), "utf8"))).toEqual({ version: 3 });
  });

  it("migrate whole after a kill during the move, wherever the log then ends", async () => {
    const rows = await writeFormerRows(8000);
    const writer = spawn(process.execPath, [...WRITER, folder], { stdio: "ignore" });
    const watcher = watch(folder, (_, name) => {
      const size = name.endsWith(".log") ? statSync(join(folder, name), { throwIfNoEntry: false })?.size : 0;
      if (size > 400_000) writer.kill("SIGKILL");
    });
    await once(writer, "exit").finally(() => watcher.close());

    for (const share of [0.1, 0.5, 0.9, 1]) {
      const copy = scratchFolder();
      cpSync(folder, copy, { recursive: true });
      const log = filesNamed(/\.log$/, copy)
        .sort()
        .at(-1);
      truncateSync(log, Math.floor(statSync(log).size * share));
      await expectMigrated(rows, copy);
    }
  });

  it("migrate whole once a full disk has room again", async () => {
    const rows = await writeFormerRows(2000);
    expect(await writeOnFullDisk()).toEqual({ written: 0, code: "tables_unavailable" });
    await expectMigrated(rows);
  });

  it.each(["{", "{}", '{"pk":{"S":"other"},"sk":{"S":"1"},"value":{"S":""}}'])(
    "are refused for the row %s",
    async (row) => {
      await writeFormerRows(1);
      await inDatabase((database) => database.put("item-work~ffffff/73/31/", row));
      await expect(openLocalTables(folder)).rejects.toMatchObject(DAMAGED);
      await expect(openLocalTables(folder)).rejects.toMatchObject(DAMAGED);
    },
  );
});
