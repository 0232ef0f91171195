import { randomInt } from "node:crypto";
import { once } from "node:events";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { beforeAll, describe, expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { runCli, startCli } from "../../support/cli.ts";
import { suiteFolder } from "../../support/clients.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { entriesOf, expectSurvivors, FORGET, filesWithCanary, fillFolder, withStore } from "./local-folder.ts";

const ROUNDS = Number(process.env.FORGETGATE_KILL_ROUNDS ?? 1);
const RESTORE = ["restore", "s", "--from", "latest", "--yes"];

const template = suiteFolder();
beforeAll(() => fillFolder(template()));

function copyOfTemplate(): string {
  const home = join(scratchFolder(), "home");
  cpSync(template(), home, { recursive: true });
  return home;
}

/** Start-up takes most of a command's time, so the random delay counts from a given number of new journal entries. */
async function killAfter(home: string, args: string[], entries: number, milliseconds: number): Promise<void> {
  const target = entriesOf(home).length + entries;
  const child = startCli(home, args);
  const closed = once(child, "close");
  while (child.exitCode === null && entriesOf(home).length < target) await setTimeout(1);
  await setTimeout(milliseconds);
  child.kill("SIGKILL");
  await closed;
  expect(entriesOf(home).length).toBeGreaterThanOrEqual(target);
}

/** Any command will do. This one needs the store open to writes, and the killed process may have fenced it. */
async function expectNextCommandToSettle(home: string): Promise<void> {
  const { attempt, seq } = entriesOf(home).at(-1);
  expect(await runCli(home, ["save", "s", "next", "-"], { stdin: "next" })).toMatchObject({ code: 0 });

  const entries = entriesOf(home);
  expect(entries.at(-1)).toMatchObject({ phase: "open", dead: [] });
  expect(entries.at(-1).attempt).toBeUndefined();
  if (attempt) expect(entries[seq].at, "it did not wait for the deadline").toBeLessThan(attempt.deadline);
  expect(readdirSync(join(home, "content/images/s"))).toEqual([entries.at(-1).image.name]);
  await withStore(home, async (store) => {
    expect((await collect(store.requests())).filter(({ status }) => status !== "complete")).toEqual([]);
    await expectSurvivors(store);
    expect(await store.latest("next")).toBeDefined();
  });
}

const moments = (entries: string[]) =>
  Array.from({ length: ROUNDS }).flatMap(() =>
    entries.map((entry, index) => ({ entry, count: index + 1, delay: randomInt(index === 0 ? 120 : 15) })),
  );

describe("kill -9", () => {
  it.each(moments(["begin", "fence", "retire", "switch", "dispose", "the backup's begin", "backup"]))(
    "of a Forget, $delay ms after $entry, is finished by the next command",
    async ({ count, delay }) => {
      const home = copyOfTemplate();
      expect(filesWithCanary(home)).not.toEqual([]);
      await killAfter(home, FORGET, count, delay);

      await expectNextCommandToSettle(home);
      expect(entriesOf(home).at(-1)).toMatchObject({ generation: 2, backups: [{ generation: 2 }] });
      expect(filesWithCanary(home)).toEqual([]);
    },
  );

  it.each(moments(["begin", "fence", "retire", "switch"]))(
    "of a restore, $delay ms after $entry, is finished by the next command",
    async ({ count, delay }) => {
      const home = copyOfTemplate();
      rmSync(join(home, "content/packs"), { recursive: true });
      await withStore(home, (store) => store.save("after-backup", "acknowledged"));
      await killAfter(home, RESTORE, count, delay);

      await expectNextCommandToSettle(home);
      expect(await withStore(home, (store) => store.latest("after-backup"))).toMatchObject({ generation: 1 });
    },
  );
});
