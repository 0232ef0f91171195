import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { BIN } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";

const page = readFileSync(new URL("../../../docs/recovery.md", import.meta.url), "utf8");
const commands = [...page.matchAll(/^```sh\n(.*?)\n```$/gms)].flatMap(([, block]) => block.split("\n"));

it("every command of the recovery runbook ends as the page says", { timeout: 300_000 }, () => {
  const cwd = scratchFolder();
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN };
  const run = (command: string) =>
    spawnSync("sh", ["-c", `forgetgate() { "$NODE" "$BIN" "$@"; }\n${command}`], { cwd, env, encoding: "utf8" });

  for (const command of commands) {
    const { status, stdout, stderr } = run(command);
    expect(status, `${command}\n${stdout}${stderr}`).toBe(Number(/# exit (\d)$/.exec(command)?.[1] ?? 0));
  }

  expect(run('grep -r "a price list" .forgetgate/content').status).toBe(0);
  expect(run("forgetgate people unattributed notes").stdout).toContain("letter@");
  expect(run('grep -r "a private note" .forgetgate').status).toBe(1);
});
