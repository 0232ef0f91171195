import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { destination } from "../features/outside/destination.ts";
import { runCli } from "../support/cli.ts";
import { suiteFolder } from "../support/clients.ts";

const home = suiteFolder();
const files = suiteFolder();
const run = (...args: string[]) => runCli(home(), args);
const json = async (...args: string[]) => (await run(...args, "--json")).json();
const erase = (store: string, who: string) => run("erase", store, "--subject", who, "--yes", "--json");

describe("a restore job", () => {
  let since: string;
  const erasedFrom = (stdin) => runCli(home(), ["erased", "s", "--since", since, "--from", "-"], { stdin });

  beforeAll(async () => {
    await runCli(home(), ["save", "s", "note", "-", "--about", "ada@example.com"], { stdin: "text" });
    ({ mark: since } = await json("copies", "add", "s"));
    for (const who of ["ada@example.com", "josé"]) await erase("s", who);
  });

  it("is denied, learns whom to remove, and gets a statement that verifies", async () => {
    const denial = await run("admit", "s", "--purpose", "restore", "--mark", since);
    expect(denial).toMatchObject({ code: 3, stdout: expect.stringContaining(`erased s --since ${since} --from`) });
    const [, through] = /newest mark: (\S+)/.exec(denial.stdout);

    const erased = await run("erased", "s", "--since", since, "josé", "stays", "ADA@example.com");
    expect(erased).toMatchObject({ code: 0, stdout: "josé\nADA@example.com\n" });
    expect(await run("erased", "s", "--since", through, "josé")).toMatchObject({ code: 0, stdout: "" });
    const [ada, jose] = await json("handles", "s", "ada@example.com", "josé");
    expect((await run("handles", "s", "josé")).stdout).toBe(`${jose}  josé\n`);
    expect((await run("purges", "s", "--since", since)).stdout).toMatch(
      new RegExp(`^(key \\w{32}\n)+person ${ada}\nperson ${jose}\n$`),
    );

    const out = join(files(), "statement");
    const record = (...flags) => run("restores", "record", "s", "--since", since, ...flags);
    expect(await record("--through", since)).toMatchObject({ code: 3, stdout: expect.stringContaining("More had") });
    expect((await record("--through", through, "--removed", "2", "--out", out)).code).toBe(0);
    expect((await json("restores", "verify", out)).statement).toMatchObject({ through, removed: 2, isCurrent: true });
    expect((await json("restores", "s")).map(({ isCurrent }) => isCurrent)).toEqual([false, true]);
    writeFileSync(out, "not.a.statement");
    expect((await run("restores", "verify", out)).code).toBe(2);
    expect((await run("admit", "s", "--purpose", "restore", "--mark", through)).code).toBe(0);
  });

  it("reads a list with a byte order mark, Windows line ends, blank lines and padding", async () => {
    const { stdout, stderr } = await erasedFrom("\ufeffjose\u0301\r\n\r\nstays\r\n  ada@example.com \r\n");
    expect(stdout).toBe("jose\u0301\nada@example.com\n");
    expect(stderr).toContain("Checked 3 identifiers");
  });

  it.each([
    ["a table", "stays\n7,ada@example.com\n", "Line 2"],
    ["columns that spaces part", "7 ada@example.com\n", "Line 1"],
    ["an empty list", "\n", "no identifiers"],
    ["Latin-1", Buffer.from("josé\n", "latin1"), "not UTF-8"],
    ["UTF-16", Buffer.from("\ufeffjosé\n", "utf16le"), "not UTF-8"],
  ])("refuses %s, in which it would find nobody", async (_, list, words) => {
    expect(await erasedFrom(list)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
  });

  it("refuses a changed mark, and a call with no identifiers", async () => {
    expect(await run("erased", "s", "--since", `1${since}`, "josé")).toMatchObject({ code: 2, stdout: "" });
    expect(await run("erased", "s", "--since", since)).toMatchObject({ code: 2, stdout: "" });
  });
});

describe("the commands for destinations", () => {
  it("add a deferred one, resend its call, acknowledge it and replay it", async () => {
    const slow = await destination((url) =>
      json("destinations", "add", "t", "slow", url, "--deferred", "--identifiers"),
    );
    const { mark } = await json("copies", "add", "t");

    const waiting = await erase("t", "user-1");
    expect([waiting.code, slow.people()]).toMatchObject([1, [{ identifiers: ["user-1"] }]]);
    expect((await run("destinations", "t")).stdout).toContain("taken and awaited");
    expect((await run("destinations", "resend", "t", "slow")).code).toBe(0);
    expect(slow.calls).toEqual([slow.calls[0], slow.calls[0]]);

    const acknowledge = (ticket) => run("destinations", "acknowledge", "t", ticket, "--count", "12");
    expect((await acknowledge("wrong")).code).toBe(2);
    expect((await acknowledge(slow.purges[0].ticket)).code).toBe(0);
    const [{ id, status }] = await json("requests", "t");
    expect(status).toBe("complete");
    expect((await run("receipt", id)).stdout).toMatch(/slow.* 12\b/);

    await run("destinations", "replay", "t", "slow", "--since", mark);
    expect(slow.purges[2]).toMatchObject({ replay: expect.any(String), people: [{ identifiers: [] }] });
  });

  it.each([
    [["--queue", "purges"], "Only a deployment on AWS"],
    [["--queue", "purges", "--manual"], "Give one of"],
    [[], "Give one of"],
    [["--manual", "--deferred"], "no other option"],
  ])("refuse to add one with %j", async (flags, words) => {
    const refusal = await run("destinations", "add", "u", "index", ...flags);
    expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  });
});
