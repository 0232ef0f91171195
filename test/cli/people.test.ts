import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { suiteFolder } from "../support/clients.ts";

describe("the commands for people", { timeout: 120_000 }, () => {
  const folder = suiteFolder();
  const run = (line: string, stdin = "") => runCli(join(folder(), "home"), line.split(" "), { stdin });

  it("erase a list, around a hold", async () => {
    const list = join(folder(), "list.csv");
    await writeFile(list, "March\nName;Email\nAda;ADA@example.org\nBob;bob@example.org\nEve;eve@example.org\n");
    await run("save s a - --about ada@example.org", "hello");
    await run("save s b - --about bob@example.org", "other");
    const hold = (await run("hold place s --subject bob@example.org --json")).json();
    await run(`people export s ada@example.org ${folder()}/out`);
    expect(await readFile(join(folder(), "out", "1.bin"), "utf8")).toBe("hello");

    expect((await run(`erase s --subjects ${list} --dry-run`)).stdout).toContain("1 erased, 1 held, 1 nothing found");
    expect((await run(`erase s --subjects ${list}`)).code).toBe(2);
    expect((await run("register list s --kind forget --json")).json()).toEqual([]);

    const erased = await run(`erase s --subjects ${list} --ticket T-1 --yes --json`);
    expect([erased.code, erased.json().people[0]]).toMatchObject([
      1,
      { identifier: "ada@example.org", outcome: "erased" },
    ]);
    expect((await run("save s late - --about ada@example.org", "x")).code).toBe(3);

    await run(`hold release s ${hold.id} --yes`);
    expect((await run("register list s --ticket t-1")).stdout).toMatch(/complete.*2 erased, 1 nothing found/);
  });

  it("export small and large payloads of one person, numbered in order", async () => {
    const payloads = { a: "first", b: "large".repeat(300_000), c: "last" };
    for (const [id, text] of Object.entries(payloads)) await run(`save mixed ${id} - --about user-3`, text);

    const { files } = (await run(`people export mixed user-3 ${folder()}/mixed --json`)).json();

    expect(files.map(({ id, file }) => `${id} ${file}`)).toEqual(["a 1.bin", "b 2.bin", "c 3.bin"]);
    const written = files.map(({ file }) => readFile(join(folder(), "mixed", file), "utf8"));
    expect(await Promise.all(written)).toEqual(Object.values(payloads));
  });

  it("erase a person in every store that knows them, and report one that is held", async () => {
    for (const store of ["u", "v", "w"]) await run(`save ${store} a - --about user-5`, "hello");
    await run("hold place v --subject user-5");

    const erased = await run("erase --all-stores --where-present --subject user-5 --yes --json");

    expect(erased.code).toBe(1);
    expect(erased.json().stores).toMatchObject([
      { store: "u", status: "complete", outcome: "erased" },
      { store: "v", status: "held", outcome: "held" },
      { store: "w", status: "complete", outcome: "erased" },
    ]);
  });

  it("request an erasure in every store, and approve what awaits", async () => {
    await run("save t a - --about user-9", "hello");

    const dry = await run("erase --all-stores --where-present --subject user-9 --dry-run --yes --json");
    expect(dry.json().stores).toEqual([{ store: "t", outcome: "erased", removed: 1, held: 0 }]);
    expect((await run("register list t --json")).json()).toEqual([]);

    const requested = await run("erase --all-stores --where-present --subject user-9 --request-only --json");
    const approved = await run("register approve t --awaiting --yes");

    expect(requested.json().stores).toMatchObject([{ store: "t", status: "awaiting" }]);
    expect([approved.code, (await run("people show t user-9 --json")).json().status]).toEqual([0, "erased"]);
  });
});
