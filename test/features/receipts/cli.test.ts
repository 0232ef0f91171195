import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runCli } from "../../support/cli.ts";
import { suiteFolder } from "../../support/clients.ts";
import { answering, destination } from "../outside/destination.ts";

describe("the CLI", () => {
  const folder = suiteFolder();
  const file = (name) => join(folder(), name);
  const cli = (...args) => runCli(file("home"), args);
  const offline = (...args) => runCli(file("nowhere"), [...args, "--keys", file("keys.json")]);
  async function saveNote(store) {
    await writeFile(file("note.txt"), "text");
    expect((await cli("save", store, "note", file("note.txt"))).stderr).toBe("");
  }

  it("ends a Forget by pointing to its receipt, which verifies offline with the journal", async () => {
    await saveNote("s");
    const { stdout } = await cli("forget", "s", "--id", "note", "--yes");
    const [, ...command] = /Receipt: forgetgate (receipt) (\S+)\n$/.exec(stdout);

    expect((await cli(...command, "--out", file("receipt.jws"))).stdout).toContain("Removed 1 revision");
    await cli("receipt", "keys", "--out", file("keys.json"));
    await cli("journal", "export", "s", "--out", file("journal.jsonl"));

    const verified = await offline("receipt", "verify", file("receipt.jws"), "--journal", file("journal.jsonl"));
    expect(verified).toMatchObject({ code: 0, stdout: expect.stringContaining("The signature is valid, and") });
    expect((await offline("journal", "verify", file("journal.jsonl"), "--json")).json().valid).toBe(true);
    expect(existsSync(file("nowhere"))).toBe(false);

    await writeFile(file("forged.jws"), (await readFile(file("receipt.jws"), "utf8")).replace(".eyJm", ".eyJn"));
    expect((await offline("receipt", "verify", file("forged.jws"))).code).toBe(2);
    expect((await offline("journal", "verify", file("absent"))).code).toBe(2);
    expect((await cli(...command, "--out", file("receipt.jws"))).code).toBe(2);
  });

  it("says that a destination is down, and completes the request when it is removed", async () => {
    await saveNote("t");
    const index = await destination(async (url) =>
      (await cli("destinations", "add", "t", "index", url, "--json")).json(),
    );
    await cli("destinations", "add", "t", "crm", "--manual");
    index.fault = answering(404);
    expect((await cli("preview", "t", "--id", "note")).stdout).toMatch(/waited for: index.\nTo be erased by hand: crm/);

    const stopped = await cli("forget", "t", "--id", "note", "--yes");

    expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining("destination_unavailable") });
    const [id] = /t_\w{21}/.exec(stopped.stderr);
    expect((await cli("request", id)).stdout).toContain("forgetgate destinations t");
    expect((await cli("destinations", "t")).stdout).toContain("http_404");
    expect((await cli("receipt", id)).code).toBe(2);

    const copy = (await cli("destinations", "remove", "t", "index", "--yes", "--json")).json();

    expect((await cli("receipt", id)).stdout).toMatch(/erase by hand in crm.*\n.*removed destination index/);
    await cli("copies", "destroyed", "t", copy.id);
    expect((await cli("copies", "t", "--json")).json()).toMatchObject([{ kind: "manual" }]);
  });
});
