import { join } from "node:path";
import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

it("passes --verify all on, shows the store's setting, and scrubs", { timeout: 120_000 }, async () => {
  const home = join(scratchFolder(), "home");
  const run = (line: string) => runCli(home, line.split(" "), { stdin: "text" });
  await run("save s note -");

  for (const line of ["forget s --id note --yes", "erase s --subject user-1 --yes", "cleanup s"]) {
    expect((await run(`${line} --verify all --json`)).json()).toMatchObject({ status: "complete", verify: "all" });
  }
  expect((await run("backup s --verify all --json")).json().request.verify).toBe("all");
  expect(await run("cleanup s --verify some")).toMatchObject({ code: 2, stderr: expect.stringContaining("all") });
  await run("settings s --verify all");
  expect((await run("status s")).stdout).toContain("Verify: all.");
  expect(await run("scrub s")).toMatchObject({ code: 0, stdout: expect.stringContaining("is sound") });
});
