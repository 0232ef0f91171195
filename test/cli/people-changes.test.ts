import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { SPELLINGS } from "../support/spellings.ts";

const ADA = "ada@example.org";

/** Runs commands on a new data folder. Arguments after the line may hold spaces. */
function newCli() {
  const home = join(scratchFolder(), "home");
  return (line: string, ...more: string[]) => runCli(home, [...line.split(" "), ...more], { stdin: "text" });
}

describe("the commands for people who change", { timeout: 120_000 }, () => {
  it("erase people by other spellings than they were saved with", async () => {
    const run = newCli();
    for (const [index, [saved]] of SPELLINGS.entries()) await run(`save s chat/${index} - --about`, saved);

    const erased = await run("erase s --yes", ...SPELLINGS.flatMap(([, typed]) => ["--subject", typed]));

    expect(erased.stdout).toContain("People: 6 erased.");
    expect((await run("list s --json")).json()).toEqual([]);
    const broken = await run("erase s --yes --subject", `${ADA}, bob@example.org`);
    expect([broken.code, broken.stderr]).toEqual([2, expect.stringContaining("more than one address")]);
  });

  it("say that someone was not found, and follow the erasure up", async () => {
    const run = newCli();
    await run("save s chat - --about user-1");
    const advice = "forgetgate people alias s USER_ID WHO";

    expect((await run(`preview s --subject ${ADA}`)).stdout).toContain(advice);
    const { stdout } = await run(`erase s --subject ${ADA} --yes`);
    expect(stdout).toContain(advice);
    expect((await run(`receipt ${/Request (\S+)/.exec(stdout)[1]}`)).stdout).toContain("People: 1 not found.");
    expect((await run(`people show s ${ADA}`)).stdout).toContain(`${ADA} was not found in s`);

    const [, next] = /Next: forgetgate (.+)/.exec((await run(`people alias s user-1 ${ADA}`)).stdout);
    expect((await run(`${next} --yes`)).stdout).toContain("People: 1 erased.");
    expect((await run("people show s user-1")).stdout).toContain("user-1 was erased from s");
  });

  it("tell the stores apart", async () => {
    const run = newCli();
    await run(`save linked chat - --about ${ADA}`);
    await run("save unlinked chat - --about user-1");
    const erase = `erase --all-stores --subject ${ADA}`;

    expect((await run(`${erase} --where-present --dry-run`)).stdout).toContain("Skipped, as not known: unlinked.");
    const { stdout } = await run(`${erase} --yes`);

    expect(stdout).toMatch(/^linked +complete +erased/m);
    expect(stdout).toContain("Not found in unlinked, so nothing is erased there.");
    expect((await run(`${erase} --where-present --yes --json`)).json().skipped).toEqual([
      { store: "linked", standing: "erased" },
      { store: "unlinked", standing: "not-found" },
    ]);
  });

  it("merge, attribute and unalias, and let someone sign up again", async () => {
    const run = newCli();
    await run("save s chat - --about user-1");
    await run(`save s order - --about ${ADA}`);
    await run("save s note -");
    await run("people alias s user-1 +14155550123");

    await run(`people merge s user-1 ${ADA}`);
    const [{ id, revision }] = (await run("people unattributed s --json")).json();
    await run(`people attribute s ${id}@${revision} user-1`);
    await run("people unalias s +14155550123");
    await run(`erase s --subject ${ADA} --yes`);

    expect((await run("list s --json")).json()).toEqual([]);
    expect((await run("people show s +14155550123 --json")).json().status).toBe("unknown");
    expect((await run(`people readmit s ${ADA}`)).stderr).toContain("people alias s USER_ID WHO --readmit");
    expect((await run(`people alias s user-2 ${ADA} --readmit`)).code).toBe(0);
    expect((await run("people show s user-2 --json")).json().status).toBe("present");
  });
});
