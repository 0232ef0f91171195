import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { DIST } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

const fromRoot = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const blocks = [...fromRoot("docs/tutorial.md").matchAll(/^```(\w*)\n(.*?)\n```$/gms)];

/** This run's build as a package that installs offline. It lies in the checkout, and finds its dependencies there. */
function builtPackage(): string {
  const folder = join(dirname(DIST), "tutorial-package");
  const { name, version, type, bin, exports } = JSON.parse(fromRoot("package.json"));
  cpSync(DIST, join(folder, "dist"), { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name, version, type, bin, exports }));
  return folder;
}

/** On the page, `…` stands for any text within a line. */
function patternOf(shown: string): RegExp {
  return new RegExp(`^${shown.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll("…", ".+")}$`);
}

it("the tutorial's commands and code give the outputs that it shows", { timeout: 300_000 }, () => {
  const home = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: home, npm_config_offline: "true", npm_config_update_notifier: "false" };
  const placeholders = { PACKAGE: builtPackage(), REQUEST: "" };
  let cwd = home;
  let output = "";

  function run(line: string): void {
    const command = line.replace(/PACKAGE|REQUEST/g, (name) => `'${placeholders[name]}'`);
    const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, env, encoding: "utf8" });
    expect(status, `${command}\n${stdout}${stderr}`).toBe(Number(/# exit (\d)$/.exec(line)?.[1] ?? 0));
    output = (status === 0 ? stdout : stderr).trimEnd();
    placeholders.REQUEST ||= /^Request (\S+)/m.exec(stdout)?.[1] ?? "";
    cwd = join(cwd, /^cd (\S+)$/.exec(line)?.[1] ?? ".");
  }

  for (const [, language, text] of blocks) {
    expect(["sh", "js", "text"]).toContain(language);
    if (language === "sh") text.split("\n").forEach(run);
    if (language === "js") writeFileSync(join(cwd, /^\/\/ (\S+)/.exec(text)[1]), text);
    if (language === "text") expect(output).toMatch(patternOf(text));
  }

  expect(output).toMatch(/^The signature is valid/);
  const [, claims] = readFileSync(join(cwd, "receipt.jws"), "utf8").split(".");
  const handedOn = ["keys.json", "journal.jsonl"].map((file) => readFileSync(join(cwd, file), "utf8"));
  expect([Buffer.from(claims, "base64url"), ...handedOn].join()).not.toMatch(/ada@|green tea/);
});
