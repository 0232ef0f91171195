import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { runCli, startCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

function setUp() {
  const folder = scratchFolder();
  const home = join(folder, "home");
  const run = (...args: string[]) => runCli(home, args);
  const file = (name: string, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const save = async (id: string, content, ...flags: string[]) =>
    (await run("save", "acme", id, file("payload", content), "--json", ...flags)).json();
  return { folder, home, run, file, save };
}

const at = ({ id, revision }) => `${id}@${revision}`;

describe("the CLI", () => {
  it("saves, previews, forgets, and then refuses the old generation", async () => {
    const { run, file, save } = setUp();
    const note = await save("note", "private");
    const report = await save("report", "derived", "--depends-on", at(note));
    const other = await save("other", "unrelated");
    const roots = file("roots.json", `\ufeff${JSON.stringify({ forget: [note], forget_streams: [] })}\r\n`);
    const readOther = (generation) =>
      run("read", "acme", "other", "--revision", other.revision, "--generation", generation);

    const { removed } = (await run("preview", "acme", "--from", roots, "--json")).json();
    const forgot = await run("forget", "acme", "--from", roots, "--yes", "--json");

    expect(note).toEqual({ store: "acme", generation: 1, id: "note", revision: expect.any(String) });
    expect(removed.artifacts.map(at).sort()).toEqual([at(note), at(report)]);
    expect([forgot.code, forgot.json()]).toMatchObject([0, { status: "complete", generation: 2 }]);
    expect(await readOther("1")).toMatchObject({ code: 3, stdout: "", stderr: expect.stringContaining("retired") });
    expect(await readOther("2")).toMatchObject({ code: 0, stdout: "unrelated", stderr: "" });
    expect((await run("admit", "acme", "--generation", "1", "--purpose", "restore")).code).toBe(3);
    expect((await run("admit", "acme", "--generation", "2", "--purpose", "restore")).code).toBe(0);
    expect((await run("manifest", "acme", "--json")).json().objects).toHaveLength(2);
    expect((await run("rebind", "acme", at(note), at(other))).stdout).toMatch(
      /^forgotten +note@.*\ngeneration 2 +other@/,
    );
    expect(await run("forget", "acme", "--from", roots, "--yes")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Already forgotten"),
    });
  });

  it("shows the preview and changes nothing when it has neither --yes nor a terminal", async () => {
    const { run, save } = setUp();
    await save("note", "private");

    const { code, stderr } = await run("forget", "acme", "--id", "note");

    expect(code).toBe(2);
    expect(stderr).toMatch(/note@\w+: a root.*no terminal.*--yes/s);
    expect((await run("requests", "acme", "--json")).json()).toEqual([]);
  });

  it("leaves a request for a later process to approve", async () => {
    const { run, save } = setUp();
    await save("note", "private");

    const { id } = (await run("forget", "acme", "--id", "note", "--request-only", "--json")).json();

    expect((await run("request", id)).stdout).toMatch(/a root.*awaits approval/s);
    expect(await run("approve", id, "--yes")).toMatchObject({ code: 0, stdout: expect.stringContaining("Forgot 1") });
    expect((await run("list", "acme", "--json")).json()).toEqual([]);
  });

  it("records and recalls decisions", async () => {
    const { run, save } = setUp();
    const note = await save("note", "n");
    const why = ["--actor", "reviewer", "--reason", "checked", "--json"];

    const accepted = (
      await run("accept", "acme", "s", "--root", at(note), "--purpose", "p", "--key", "1", ...why)
    ).json();
    const recalled = (await run("recall", "acme", "s", "--purpose", "p", "--eligible", "--json")).json();
    await run("withdraw", "acme", "s", "--expected", accepted.id, "--key", "2", ...why);

    expect(recalled.artifacts).toMatchObject([{ reference: note, base64: btoa("n") }]);
    expect((await run("history", "acme", "s")).stdout).toMatch(/1 +accept.*\n.*2 +withdraw/);
  });

  it("stores a vocabulary release and writes it back", async () => {
    const { folder, run, file } = setUp();
    const [vocabulary, dictionary] = ['{"format":"graft-vocabulary/1"}', "tables: []"];
    const pins = {
      vocabulary: { sha256: sha256(vocabulary) },
      dictionaries: [{ id: "d", sha256: sha256(dictionary) }],
    };
    const bindings = JSON.stringify({ format: "graft-bindings/1", release: "r1", ...pins });
    const parts = Object.entries({ bindings, vocabulary, dictionary, export: "{}", context: "# Terms" });
    const flags = parts.flatMap(([name, content]) => [`--${name}`, file(name, content)]);

    const { selection } = (await run("release", "save", "acme", ...flags, "--json")).json();
    await run("release", "read", "acme", selection, join(folder, "out"));

    expect(readFileSync(join(folder, "out", "dictionary-1.yaml"), "utf8")).toBe(dictionary);
  });

  it.each([
    ["an unknown command", ["forgot"], "usage"],
    ["a missing argument", ["save", "acme"], "usage"],
    ["a generation that is no number", ["admit", "acme", "--generation", "1x"], "usage"],
    ["an ambiguous date", ["preview", "acme", "--saved-before", "01/02/2030"], "usage"],
    ["an impossible date", ["preview", "acme", "--saved-before", "2030-02-30"], "usage"],
    ["no roots", ["forget", "acme", "--yes"], "usage"],
    ["a missing file", ["save", "acme", "id", "absent.txt"], "unreadable_file"],
    ["an unknown store", ["manifest", "absent"], "unknown_store"],
  ])("exits with 2 and one JSON value for %s", async (_, args, code) => {
    const result = await setUp().run(...args, "--json");

    expect([result.code, result.json().error.code]).toEqual([2, code]);
  });

  it.each([
    ['{"forget": [], "forget_stream": ["s"]}', "forget_stream"],
    ['{"forget": [{"id": "a"}]}', "forget.0.revision"],
    ["{}", "Expected a list"],
    ['{"forget": [', "not JSON"],
  ])("names what is wrong with the roots file %s", async (content, cause) => {
    const { run, file } = setUp();

    const { code, stderr } = await run("forget", "acme", "--from", file("roots.json", content), "--yes");

    expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`roots.json.*${cause}`))]);
  });

  it("tells a forgotten id from an unknown one when no revision is given", async () => {
    const { run, save } = setUp();
    await save("note", "private");
    await run("forget", "acme", "--id", "note", "--yes");

    expect(await run("read", "acme", "note")).toMatchObject({ code: 3, stderr: expect.stringContaining("forgotten") });
    expect((await run("read", "acme", "other")).code).toBe(2);
    await save("note", "new");
    expect((await run("read", "acme", "note")).stdout).toBe("new");
  });

  it("saves about a revision's people, and lists the last current revision", async () => {
    const { run, file } = setUp();
    const saving = (id: string, ...flags: string[]) =>
      run("save", "acme", id, file("text", flags[0]), ...flags, "--json");
    const chat = (await saving("m/1", "--about", "ada")).json();
    await saving("m/2", "--about", "bob");
    const memory = (await saving("m/2", "--people-from", `m/1@${chat.revision}`)).json();
    const last = async () =>
      (await run("list", "acme", "--prefix", "m/", "--latest", "--reverse", "--limit", "1", "--json")).json();

    expect(await last()).toMatchObject([memory]);
    await run("forget", "acme", "--subject", "ada", "--yes");
    expect(await last()).toEqual([]);
  });

  it("forgets by several prefixes", async () => {
    const { run, save } = setUp();
    for (const id of ["a/1", "a/2", "b/1", "c/1"]) await save(id, id);

    await run("forget", "acme", "--prefix", "a/", "--prefix", "c/", "--yes");

    expect((await run("list", "acme", "--json")).json()).toMatchObject([{ id: "b/1" }]);
  });

  it("says so when a Forget drops only orphans", async () => {
    const { folder, run, file, save } = setUp();
    await save("note", "kept");
    await run("export", "acme", join(folder, "graft"));
    file(`graft/content/${sha256("orphan")}`, "orphan");
    await run("import", "acme", join(folder, "graft"), "--yes");
    const roots = ["acme", "--saved-before", "2000-01-01"];

    expect((await run("preview", ...roots)).stdout).toContain("removes only 1 payload that no revision names");
    const { stdout } = await run("forget", ...roots, "--yes");
    expect(stdout).toContain("Dropped only 1 payload that no revision names");
    const receipt = await run("receipt", /^Request (\S+)/.exec(stdout)[1]);
    expect(receipt.stdout).toContain("1 payload that no revision names");
    expect((await run("forget", ...roots, "--yes")).stdout).toContain("nothing to remove");
  });

  it("makes no data folder for a command that only looks into a store", async () => {
    const { home, run } = setUp();

    expect(await run("list", "acme")).toMatchObject({ code: 2, stderr: expect.stringContaining(home) });
    expect(existsSync(home)).toBe(false);
  });

  it("escapes control characters in users' text", async () => {
    const { run, save } = setUp();
    await save("a\u202eb", "n");

    expect((await run("list", "acme")).stdout).toContain("a\\u202eb");
    expect((await run("list", "acme", "--json")).json()[0].id).toBe("a\u202eb");
    expect((await run("save", "acme", "id", "\u001b[2Jabsent")).stderr).toContain("\\u001b[2Jabsent");
  });

  it("pipes bytes in and out exactly, and stays quiet when its reader leaves", async () => {
    const { home, run } = setUp();
    const payload = randomBytes(3 * 2 ** 20);
    await runCli(home, ["save", "acme", "video", "-"], { stdin: payload });

    const child = startCli(home, ["read", "acme", "video"]);
    child.stdout.once("data", () => child.stdout.destroy());

    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
    expect((await run("read", "acme", "video")).bytes.equals(payload)).toBe(true);
  });

  it("tells the demo's story, and leaves nothing behind", async () => {
    const { folder, home } = setUp();

    const { code, stdout, stderr } = await runCli(home, ["demo"], { env: { TMPDIR: folder } });

    expect([code, stderr, readdirSync(folder)]).toEqual([0, "", []]);
    expect(stdout).toMatch(/Forgot 2 revisions.*Refused.*retired.*Refused.*forgotten.*Intact in generation 2/s);
  });

  it("prints its help without touching a data folder", async () => {
    const { home, run } = setUp();

    expect(await run("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("Exit codes") });
    expect(existsSync(home)).toBe(false);
  });
});
