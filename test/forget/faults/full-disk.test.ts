import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { BIN, runCli } from "../../support/cli.ts";
import { suiteFolder } from "../../support/clients.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { entriesOf, expectSurvivors, FORGET, filesWithCanary, fillFolder, withStore } from "./local-folder.ts";

const MOUNT = ["-t", "tmpfs", "-o", "size=16m", "tmpfs"];

const template = suiteFolder();
beforeAll(() => fillFolder(template()));

function mayMount(): boolean {
  const folder = mkdtempSync(join(tmpdir(), "forgetgate-"));
  const isMounted = spawnSync("mount", [...MOUNT, folder]).status === 0;
  if (isMounted) execFileSync("umount", [folder]);
  rmdirSync(folder);
  return isMounted;
}

function copyInto(folder: string): string {
  cpSync(template(), join(folder, "home"), { recursive: true });
  return join(folder, "home");
}

/** A command that hangs is killed, or it would keep the disk mounted. */
function runAfter(preparation: string, home: string, args: string[], input: string) {
  const command = ["-c", `${preparation} && exec "$@"`, "sh", process.execPath, BIN, ...args];
  const options = { input, env: { FORGETGATE_HOME: home }, timeout: 30_000, killSignal: "SIGKILL" } as const;
  const { status, stderr } = spawnSync("sh", command, options);
  return { home, code: status, stderr: stderr.toString() };
}

/** Runs one command on a file system that really has only this much room. */
function onFullDisk(kibibytes: number, args: string[], input = "") {
  const disk = scratchFolder();
  execFileSync("mount", [...MOUNT, disk]);
  onTestFinished(() => void execFileSync("umount", [disk]));
  const home = copyInto(disk);
  const { bavail, bsize } = statfsSync(disk);
  writeFileSync(join(disk, "ballast"), Buffer.alloc(bavail * bsize - kibibytes * 1024));
  const outcome = runAfter("true", home, args, input);
  rmSync(join(disk, "ballast"));
  return outcome;
}

/** What anyone may set up: the kernel cuts each file short at this size, and refuses the rest with EFBIG. */
function underFileLimit(kibibytes: number, args: string[], input = "") {
  return runAfter(`ulimit -f ${2 * kibibytes}`, copyInto(scratchFolder()), args, input);
}

const SHORTAGES = [
  { name: "a limit on file size", run: underFileLimit, room: [0, 2, 100] },
  ...(mayMount() ? [{ name: "a full tmpfs", run: onFullDisk, room: [0, 24, 48, 100, 400, 560] }] : []),
];

describe.each(SHORTAGES)("$name", ({ run, room }) => {
  it.each(room)("with room for %i KiB loses nothing in a Forget, which works once there is room", async (kibibytes) => {
    const { home, code, stderr } = run(kibibytes, FORGET);
    if (code === 0) expect(filesWithCanary(home)).toEqual([]);
    else expect([code, stderr]).toEqual([expect.any(Number), expect.stringMatching(/ENOSPC|EFBIG|disk's space/)]);
    expect(stderr).not.toMatch(/^\s+at /m);
    await withStore(home, expectSurvivors);

    expect(await runCli(home, FORGET)).toMatchObject({ code: 0 });
    expect(filesWithCanary(home)).toEqual([]);
    expect(entriesOf(home).at(-1)).toMatchObject({ phase: "open", generation: 2, dead: [] });
    await withStore(home, expectSurvivors);
  });

  it("refuses a save that does not fit, and keeps no part of it", async () => {
    const { home, code, stderr } = run(100, ["save", "s", "new", "-"], "x".repeat(500_000));
    expect([code, stderr]).toEqual([1, expect.stringMatching(/ENOSPC|EFBIG/)]);
    await withStore(home, async (store) => {
      expect(await store.latest("new")).toBeUndefined();
      await expectSurvivors(store);
    });
  });
});
