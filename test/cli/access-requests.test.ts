import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ExportFolder } from "../../lib/cli/dialogs/export-person.ts";
import { choiceFrom } from "../../lib/cli/dialogs/shared-review.ts";
import { Terminal } from "../../lib/cli/output/terminal.ts";
import { collect } from "../../lib/client/calls/pages.ts";
import { connect } from "../../lib/index.ts";
import { runCli } from "../support/cli.ts";
import { suiteFolder } from "../support/clients.ts";

/** Someone at a terminal, whose input ends after these answers. */
class Reviewer extends Terminal {
  screen = "";
  answers: string[];
  constructor(answers: string[]) {
    super(() => false);
    this.answers = answers;
  }
  note(...lines: string[]) {
    this.screen += lines.join("\n");
  }
  async ask() {
    return this.answers.shift();
  }
}

describe("the commands for access requests", { timeout: 120_000 }, () => {
  const folder = suiteFolder();
  const path = (...names: string[]) => join(folder(), ...names);
  const run = (line: string, stdin = "") => runCli(path("home"), line.split(" "), { stdin });

  beforeAll(async () => {
    await run("save s own - --about ada@example.org", "hello");
    await run("save s group/1 - --about ada@example.org --about bob@example.org", "harmless");
    await run("save s group/with-CANARY - --about ada@example.org --about bob@example.org", "CANARY");
  }, 120_000);

  it("file a request, and answer it with the items that were chosen in a file", async () => {
    const { id } = (await run("access file s ada@example.org --ticket T-1 --received 2020-01-01 --json")).json()
      .request;
    expect((await run("register list s --kind access")).stdout).toMatch(/access +open.*OVERDUE +not answered +T-1/);
    expect((await run(`access answer ${id} ${path("out")} --review`)).code).toBe(2);
    await writeFile(path("slip.txt"), "\ngroup/1\n");
    expect((await run(`access answer ${id} ${path("out")} --include-from ${path("slip.txt")}`)).stderr).toContain(
      "line 2",
    );

    const review = (await run(`access review ${id}`)).stdout;
    await writeFile(path("choices.txt"), review.replace(/^# (.* group\/1)$/m, "$1"));
    const answered = await run(`access answer ${id} ${path("out")} --include-from ${path("choices.txt")}`);

    expect([answered.code, answered.stderr]).toEqual([0, expect.stringContaining("group/with-CANARY@")]);
    expect(await readdir(path("out"))).toEqual(["2.bin", "index.json", "shared-1.bin"]);
    const index = await readFile(path("out", "index.json"), "utf8");
    expect(JSON.parse(index)).toMatchObject({ request: id, withheld: [{ reason: "about-others" }] });
    expect(index).not.toMatch(/CANARY|bob/);
    expect((await run(`register show ${id}`)).stdout).toContain(
      "2 revisions exported, 1 of them also about others, 1 withheld",
    );
  });

  it("enter an export that nobody filed, but no dry run", async () => {
    const count = async () => (await run("register list s --json")).json().length;
    const before = await count();
    await run(`people export s bob@example.org ${path("bob")} --dry-run`);

    const { files } = (await run(`people export s bob@example.org ${path("bob")} --include-shared --json`)).json();

    expect([files.length, await count()]).toEqual([2, before + 1]);
    expect((await run("people show s bob@example.org")).stdout).toMatch(/access +complete.*answered/);
  });

  it("show each shared item to a reviewer, and include only those that get a yes", async () => {
    const client = await connect(path("review-home"));
    const store = client.store("s");
    for (const id of "abcd") await store.save(id, `text of ${id}`, { about: ["user-1", "user-2"] });
    const review = async (answers: string[]) => {
      const reviewer = new Reviewer(answers);
      const { revisions } = await store.exportPerson("user-1", await choiceFrom(reviewer, store, { review: true }));
      return [revisions.map(({ id }) => id), reviewer.screen.match(/text of \w/g)];
    };
    const { isTTY } = process.stdin;
    onTestFinished(async () => {
      process.stdin.isTTY = isTTY;
      await client.close();
    });
    process.stdin.isTTY = true;

    expect(await review(["", "what?", "Y", "d"])).toEqual([["b"], ["text of a", "text of b", "text of c"]]);
    await expect(review(["y", "q"])).rejects.toMatchObject({ code: "declined" });
    await expect(review(["y"])).rejects.toMatchObject({ code: "declined" });
    expect(await collect(store.register())).toHaveLength(1);
  });

  it("leave no part of an export that failed, and keep its request open", async () => {
    const client = await connect(path("second-home"));
    const store = client.store("s");
    await store.save("a", "small", { about: ["user-1"] });
    await store.save("b", new Uint8Array(2 ** 20 + 1), { about: ["user-1"] });
    const request = await store.requestAccess("user-1");
    const target = await ExportFolder.open(store, path("failed"));
    await writeFile(path("failed", "2.bin"), "someone else's");

    await expect(store.answerAccess(request, (exported) => target.fill(exported))).rejects.toThrow("EEXIST");
    await target.discard();

    expect([await readdir(path("failed")), (await store.request(request)).status]).toEqual([["2.bin"], "open"]);
    await client.close();
  });
});
