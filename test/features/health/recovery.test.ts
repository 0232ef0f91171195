import { spawnSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { connect } from "../../../lib/index.ts";
import { runCli } from "../../support/cli.ts";
import { suiteFolder } from "../../support/clients.ts";
import { scratchFolder } from "../../support/scratch.ts";

describe("the CLI, on a data folder after a Forget", { timeout: 120_000 }, () => {
  const folder = suiteFolder();
  const at = (...path: string[]) => join(folder(), ...path);
  const revisions = { note: "", prices: "" };

  beforeAll(async () => {
    let client = await connect(at("home"));
    revisions.note = (await client.store("s").save("note", "canary")).revision;
    revisions.prices = (await client.store("s").save("prices", "survivor")).revision;
    await client.store("s").backupTo(at("bundle"));
    await client.close();
    cpSync(at("home"), at("before"), { recursive: true });
    client = await connect(at("home"));
    await client.store("s").forget({ ids: ["note"] }, { approve: true });
    await client.close();
  });

  function damaged({ lose = [], putBack = [] }: { lose?: string[]; putBack?: string[] }) {
    const home = join(scratchFolder(), "home");
    cpSync(at("home"), home, { recursive: true });
    for (const part of lose) rmSync(join(home, part), { recursive: true });
    for (const part of putBack) cpSync(at("before", part), join(home, part), { recursive: true });
    const run = (...args: string[]) => runCli(home, args);
    return {
      home,
      run,
      read: (id: string, generation: number) =>
        run("read", "s", id, "--revision", revisions[id], "--generation", String(generation)),
      holdsCanary: () => spawnSync("grep", ["-rq", "canary", home]).status === 0,
    };
  }

  it.each([
    ["the tables are deleted", { lose: ["tables"] }],
    ["the tables are rolled back", { lose: ["tables"], putBack: ["tables"] }],
    ["the dead image is put back", { putBack: ["content"] }],
    ["the dead image is put back with the old tables", { lose: ["tables"], putBack: ["tables", "content"] }],
  ])("serves the survivor and nothing forgotten when %s", async (_, damage) => {
    const { read, holdsCanary } = damaged(damage);

    expect(await read("note", 1)).toMatchObject({ code: 3, stdout: "" });
    expect(holdsCanary()).toBe(false);
    expect(await read("prices", 2)).toMatchObject({ code: 0, stdout: "survivor" });
  });

  it.each([
    ["the witness is gone", { lose: ["witness"] }, "witness_missing"],
    [
      "only old tables and content are left",
      { lose: ["witness", "tables"], putBack: ["tables", "content"] },
      "witness_missing",
    ],
    [
      "the witness and the tables are rolled back together",
      { lose: ["witness", "tables"], putBack: ["witness", "tables"] },
      "witness_behind",
    ],
    ["the keys are gone", { lose: ["keys"] }, "key_missing"],
    ["the keys and the tables are gone", { lose: ["keys", "tables"] }, "key_missing"],
  ])("denies access, and the doctor says why, when %s", async (_, damage, code) => {
    const { read, run } = damaged(damage);

    const doctor = await run("doctor", "--json");

    expect(await read("note", 1)).toMatchObject({ code: 3, stdout: "" });
    expect((await run("restore", "s", "--from", at("bundle"), "--salvage", "--yes")).code).toBe(3);
    expect(doctor.code).toBe(3);
    expect([doctor.json(), ...doctor.json().stores].flatMap(({ findings }) => findings)).toMatchObject([
      { code, next: expect.any(String) },
    ]);
  });

  it("creates no store under another installation's key", async () => {
    const { home, run } = damaged({ lose: ["keys"] });
    const other = join(scratchFolder(), "other");
    await runCli(other, ["create", "t"]);
    cpSync(join(other, "keys"), join(home, "keys"), { recursive: true });

    expect((await run("create", "new", "--json")).json()).toMatchObject({ error: { code: "wrong_key" } });
  });

  it("has the doctor answer when the tables cannot be opened", async () => {
    const { home, run } = damaged({});
    writeFileSync(join(home, "tables", "CURRENT"), "damaged");

    expect(await run("doctor", "s")).toMatchObject({ code: 3, stdout: expect.stringContaining("tables_damaged") });
  });

  it("salvages an old bundle when the content is wholly lost", async () => {
    const { read, run, holdsCanary } = damaged({ lose: ["content"] });
    const restore = (...flags: string[]) => run("restore", "s", "--from", at("bundle"), "--yes", ...flags);

    expect((await read("prices", 2)).code).toBe(1);
    expect(await restore()).toMatchObject({ code: 3, stderr: expect.stringContaining("--salvage") });
    expect((await restore("--salvage", "--json")).json()).toMatchObject({ added: 1, forgotten: 1, generation: 2 });
    expect((await read("prices", 2)).stdout).toBe("survivor");
    expect(holdsCanary()).toBe(false);
  });

  it("exits with 1 from doctor and check for a damaged backup, and salvages from an older one", async () => {
    const { home, run } = damaged({});
    const older = (await run("backup", "s", "--json")).json();
    const newest = (await run("backup", "s", "--json")).json();
    rmSync(join(home, "backups/packs/s", newest.id.split("@")[1], "0"));

    for (const command of ["doctor", "check"]) {
      expect(await run(command, "s")).toMatchObject({ code: 1, stdout: expect.stringContaining(newest.id) });
    }
    expect((await run("backups", "s")).stdout).toMatch(/damaged\n.*sound\n/);
    rmSync(join(home, "content/packs"), { recursive: true });
    expect((await run("check", "s")).stdout).toContain(`Next: forgetgate restore s --from ${older.id}`);
    expect((await run("salvage", "--yes", "--progress", join(home, "..", "progress"))).code).toBe(0);
    expect((await run("read", "s", "prices")).stdout).toBe("survivor");
  });

  it("exits with 1 from doctor and check for an overdue request", async () => {
    const { home, run } = damaged({});
    const client = await connect(home);
    await client.store("s").forget({ ids: ["prices"] }, { regime: "gdpr", receivedAt: Date.UTC(2020, 0) });
    await client.close();

    for (const command of ["doctor", "check"]) {
      expect(await run(command, "s")).toMatchObject({ code: 1, stdout: expect.stringContaining("request_overdue") });
    }
  });

  it("imports only with --yes where it cannot ask, and exports what it imported", async () => {
    const { run } = damaged({});
    const copy = join(scratchFolder(), "copy");
    const source = join(scratchFolder(), "source");
    await run("export", "s", source);
    const { id: manifest } = (await run("manifest", "s", "--json")).json();

    expect((await run("import", "new", source)).code).toBe(2);
    expect((await run("stores", "--json")).json()).toEqual(["s"]);
    expect((await run("import", "new", source, "--yes")).code).toBe(0);
    expect((await run("export", "new", copy, "--json")).json()).toMatchObject({ manifest });
  });
});
