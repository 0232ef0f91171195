import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { connect } from "../../../lib/index.ts";
import { runCli } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";

it("the CLI names what a restore does, and gives up only the keys that it is given", { timeout: 120_000 }, async () => {
  const [home, bundle] = [join(scratchFolder(), "home"), join(scratchFolder(), "bundle")];
  const client = await connect(home);
  const store = client.store("s");
  const prices = await store.save("prices", "fragile");
  await store.backup();
  const order = await store.save("order", "three ladders");
  await store.save("scrap", "canary");
  await client.close();
  const spoil = (text: string, edit: (body: Buffer) => void) => {
    for (const entry of readdirSync(join(home, "content"), { recursive: true, withFileTypes: true })) {
      const body = entry.isFile() ? readFileSync(join(entry.parentPath, entry.name)) : undefined;
      if (!body?.includes(text)) continue;
      edit(body);
      writeFileSync(join(entry.parentPath, entry.name), body);
    }
  };
  for (const text of ["fragile", "three ladders"]) spoil(text, (body) => body.write("#", body.indexOf(text)));
  spoil("canary", (body) => {
    const frame = body.lastIndexOf("FGF", body.indexOf("canary"));
    body.fill("#", frame, frame + 200);
  });
  const restore = (...flags: string[]) => runCli(home, ["restore", "s", "--from", "latest", ...flags]);

  const dryRun = await restore("--dry-run", "--json");
  const [key] = dryRun.json().items.unapproved;
  expect(dryRun.code).toBe(2);
  expect(await restore("--yes")).toMatchObject({ code: 2, stderr: expect.stringContaining(key) });
  const { code, stdout } = await restore("--yes", "--give-up", key);

  expect(code).toBe(0);
  expect(stdout).toContain(`Repaired: 1 object.\n  prices@${prices.revision}\n`);
  expect(stdout).toContain(`intact: 1 object.\n  order@${order.revision}\n`);
  expect(stdout).toContain(`given up: 1 stored object.\n  ${key}\n`);
  expect(await runCli(home, ["backup", "s", "--to", bundle, "--omit-lost"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`1 item.\n  order@${order.revision}\n`),
  });
});

it("the CLI says what an erasure leaves unattributed, wherever it gives the outcome", {
  timeout: 120_000,
}, async () => {
  const [lost, home, bundle] = ["lost", "home", "bundle"].map((name) => join(scratchFolder(), name));
  const old = await connect(lost);
  await old.store("s").save("letter", "Dear Ada", { about: ["ada@example.com"] });
  await old.store("s").backupTo(bundle);
  await old.close();
  await runCli(home, ["import", "s", bundle, "--without-people", "--yes"]);
  const ada = ["--subject", "ada@example.com"];

  for (const command of [
    ["erase", "s", ...ada, "--dry-run"],
    ["erase", "--all-stores", ...ada, "--dry-run"],
    ["erase", "s", ...ada, "--yes"],
    ["erase", "--all-stores", ...ada, "--yes"],
    ["people", "show", "s", "ada@example.com"],
  ]) {
    expect((await runCli(home, command)).stdout).toContain("1 unattributed revision whose people are unknown");
  }
});
