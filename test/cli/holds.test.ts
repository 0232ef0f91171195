import { join } from "node:path";
import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { suiteFolder } from "../support/clients.ts";

const folder = suiteFolder();
const run = (line: string, stdin = "") => runCli(join(folder(), "home"), line.split(" "), { stdin });

it("shows that a hold on the store keeps a person's data, and what its release would run", async () => {
  await run("save s a - --about ada", "hello");
  const hold = (await run("hold place s --everything --json")).json();
  await run("erase s --subject ada --yes");

  expect((await run("hold list s --subject ada")).stderr).toContain("Other holds keep this person's data");
  expect((await run("hold list s --keeping ada")).stdout).toContain(hold.id);
  expect((await run(`hold release s ${hold.id} --dry-run`)).stdout).toContain("Erases 2 items");
  expect((await run("hold list s --json")).json()).toHaveLength(1);
}, 120_000);
