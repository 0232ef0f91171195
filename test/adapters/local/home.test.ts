import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, cp, readdir, rm, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { type Home, tryOpenHome } from "../../../lib/adapters/local/home.ts";
import { LOCAL_TUNING } from "../../../lib/adapters/local/local-hosting.ts";
import { openHome, openLocal } from "../../support/local-home.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { HOME_OWNER, openWithoutAwsFiles } from "./home-process.ts";

const ROW = { partition: "s", key: "1", value: "kept" };
let dir: string;
beforeEach(() => {
  dir = join(scratchFolder(), "home");
});

async function inHome<T>(use: (ports: Home["ports"]) => Promise<T>): Promise<T> {
  const home = await openHome(dir);
  return use(home.ports).finally(home.close);
}

const lose = (...parts: string[]) => Promise.all(parts.map((part) => rm(join(dir, part), { recursive: true })));
const handleKey = () => inHome(({ keys }) => keys.handleKey());

describe("a home", () => {
  it("is private, with its parts apart, at any depth", async () => {
    dir = join(dir, ...Array(8).fill("a deep folder with Ö in its long name"));
    await inHome(({ journal }) => journal.put(ROW));
    expect(await inHome(({ journal, work }) => Promise.all([journal.query("s"), work.query("s")]))).toEqual([
      [ROW],
      [],
    ]);
    expect(await readdir(dir)).toEqual(expect.arrayContaining(["content", "backups", "tables", "witness", "keys"]));
    expect((await stat(dir)).mode & 0o777).toBe(0o700);
    expect((await stat(join(dir, "keys/keys.json"))).mode & 0o777).toBe(0o600);
  });

  it("leaves the mode of a folder that holds other things", async () => {
    dir = scratchFolder();
    await writeFile(join(dir, "notes.txt"), "");
    await chmod(dir, 0o755);
    await handleKey();
    expect((await stat(dir)).mode & 0o777).toBe(0o755);
    expect((await stat(join(dir, "content"))).mode & 0o777).toBe(0o700);
  });

  it("takes its folder from the environment, and its clock and tuning from the caller", async () => {
    const clock = { now: () => 7, sleep: async () => {} };
    const home = await openHome(undefined, { env: { FORGETGATE_HOME: dir }, clock, tuning: { longTail: 3 } });
    await home.close();
    expect(home).toMatchObject({ dir, ports: { clock, tuning: { ...LOCAL_TUNING, longTail: 3 } } });
    expect(await inHome(async ({ processName }) => processName)).not.toBe(home.ports.processName);
  });

  it("prints nothing, and ignores AWS settings", async () => {
    const env = { AWS_PROFILE: "absent", AWS_USE_FIPS_ENDPOINT: "true", AWS_DEFAULTS_MODE: "auto" };
    expect(await openWithoutAwsFiles(dir, env)).toEqual({ stdout: "open\n", stderr: "" });
  });

  it("refuses a newer format, other buckets, and a path that is a file", async () => {
    await handleKey();
    await expect(openHome(dir, { s3BucketPrefix: "other" })).rejects.toMatchObject({ code: "wrong_buckets" });
    await writeFile(join(dir, "format.json"), '{"version":4}');
    await expect(openHome(dir)).rejects.toMatchObject({ code: "unknown_home_format" });
    await expect(openHome(join(dir, "format.json"))).rejects.toMatchObject({ code: "bad_home" });
  });

  it("needs an explicit endpoint for S3", async () => {
    await expect(openHome(dir, { s3BucketPrefix: "b", env: {} })).rejects.toMatchObject({ code: "s3_not_configured" });
  });
});

describe("ownership", () => {
  it("waits for another process, and takes over with its data after kill -9", async () => {
    const owner = spawn(process.execPath, [...HOME_OWNER, dir, "hold"], { stdio: ["pipe", "pipe", "inherit"] });
    onTestFinished(() => void owner.kill("SIGKILL"));
    await once(owner.stdout, "data");
    expect(await tryOpenHome(dir)).toBeUndefined();
    let waits = 0;
    const onWait = () => {
      waits++;
      owner.kill("SIGKILL");
    };
    const { ctx, close } = await openLocal(dir, { onWait });
    expect(await ctx.journal.query("s").finally(close)).toEqual([ROW]);
    expect(waits).toBe(1);
  });

  it("refuses a second open in one process, by any path", async () => {
    await inHome(async () => {
      await symlink(dir, `${dir}-alias`);
      expect(await tryOpenHome(`${dir}-alias`)).toBeUndefined();
      expect(await tryOpenHome(dir)).toBeUndefined();
    });
  });
});

describe("a lost part", () => {
  it("serves an old copy of the tables, or new ones", async () => {
    await inHome(({ journal }) => journal.put(ROW));
    await cp(join(dir, "tables"), `${dir}-copy`, { recursive: true });
    await lose("tables");
    expect(await inHome(({ journal }) => journal.query("s"))).toEqual([]);
    await lose("tables");
    await cp(`${dir}-copy`, join(dir, "tables"), { recursive: true });
    expect(await inHome(({ journal }) => journal.query("s"))).toEqual([ROW]);
  });

  it.each([/^CURRENT/, /^MANIFEST/, /\.ldb$/])("names the next step when %s in the tables is damaged", async (file) => {
    await inHome(({ journal }) => journal.put(ROW));
    await handleKey();
    const names = (await readdir(join(dir, "tables"))).filter((name) => file.test(name));
    for (const name of names) {
      const path = join(dir, "tables", name);
      await writeFile(path, Buffer.alloc((await stat(path)).size, "x"));
    }
    await expect(inHome(({ journal }) => journal.query("s"))).rejects.toMatchObject({
      code: "tables_damaged",
      next: expect.stringContaining(join(dir, "tables")),
    });
    await lose("tables");
    expect(await inHome(({ journal }) => journal.query("s"))).toEqual([]);
  });

  it.each(["content", "backups", "witness", "tables"] as const)("makes no new keys while %s is there", async (part) => {
    await inHome(async (ports) => part === "tables" || ports[part].put("s/a", Buffer.of(1)));
    await lose("keys", ...(part === "tables" ? [] : ["tables"]));
    await expect(handleKey()).rejects.toMatchObject({ category: "refused", code: "key_missing" });
    expect(await readdir(dir)).not.toContain("keys");
  });

  it("refuses a damaged key file without replacing it", async () => {
    await handleKey();
    await writeFile(join(dir, "keys/keys.json"), "{");
    await expect(handleKey()).rejects.toMatchObject({ code: "key_missing", message: /damaged/ });
  });

  it("finishes a first creation that stopped before the keys were in place", async () => {
    await handleKey();
    await lose("keys/keys.json", "tables", "format.json");
    expect(await handleKey()).toHaveLength(32);
  });

  it("refuses every witness call once the witness is gone, also in the process that has it open", async () => {
    const expectRefusals = async ({ witness, content }: Home["ports"]) => {
      const calls = [
        witness.get("s/1"),
        witness.scan("s/1", () => {}),
        witness.getStream("s/1"),
        witness.put("s/1", Buffer.of(1)),
        witness.putStream("s/1", (async function* () {})(), 0),
        witness.copy(content, "s/1", "s/1"),
        witness.list("s/"),
        witness.folders(""),
        witness.purge("s/"),
      ];
      const refusal = { category: "refused", code: "witness_missing", next: expect.any(String) };
      await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject(refusal)));
    };
    await inHome((ports) => lose("witness").then(() => expectRefusals(ports)));
    await inHome(expectRefusals);
  });
});
