import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { connect } from "../../../lib/index.ts";
import { runCli, startCli } from "../../support/cli.ts";
import { suiteFolder } from "../../support/clients.ts";
import { readArchive } from "../../support/zip.ts";

describe("forgetgate retention download", { timeout: 120_000 }, () => {
  const folder = suiteFolder();

  it("writes a private zip, or JSON Lines, and exits with 1 if something was unreadable", async () => {
    const home = join(folder(), "home");
    const out = await mkdtemp(join(folder(), "out-"));
    const client = await connect(home);
    await saveDocument(client.store("acme"), 1, "completed");
    await client.store("acme").save("note", "sample payload");
    await client.close();
    const download = (name, ...flags) => runCli(home, ["retention", "download", "acme", join(out, name), ...flags]);

    expect(await download("acme.zip")).toMatchObject({ code: 0, stdout: expect.stringContaining("1 document, 1 PDF") });
    expect((await readArchive(join(out, "acme.zip"))).summary).toMatchObject({ pdfs: 1, artifacts: 1 });
    expect(statSync(join(out, "acme.zip")).mode & 0o077).toBe(0);
    expect(await download("acme.zip")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("must be a new file"),
    });
    await download("lines", "--format", "jsonl");
    expect(readFileSync(join(out, "lines"), "utf8")).toContain('{"type":"end","documents":1');

    for (const name of readdirSync(join(home, "content"), { recursive: true }) as string[]) {
      const path = join(home, "content", name);
      const stored = statSync(path).isFile() ? readFileSync(path, "latin1") : "";
      if (stored.includes("sample payload"))
        writeFileSync(path, stored.replace("sample payload", "simple payload"), "latin1");
    }
    const damaged = await download("damaged.zip", "--json");
    expect(damaged).toMatchObject({ code: 1, stderr: expect.stringMatching(/1 item could not be read.*note/s) });
    expect(damaged.json()).toMatchObject({ pdfs: 1, leftOut: [{ id: "note", reason: "damaged" }] });
    expect(readdirSync(out).sort()).toEqual(["acme.zip", "damaged.zip", "lines"]);
  });

  it.each([
    ["SIGINT", []],
    ["SIGKILL", ["acme.zip.partial"]],
  ] as const)("leaves nothing under the file's name after %s", async (signal, left) => {
    const out = await mkdtemp(join(folder(), "out-"));
    const silent = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void silent.close());
    await once(silent, "listening");
    const url = `http://127.0.0.1:${(silent.address() as AddressInfo).port}`;
    const child = startCli(folder(), ["--url", url, "retention", "download", "acme", join(out, "acme.zip")]);
    await once(silent, "request");

    child.kill(signal);

    expect(await once(child, "close")).toEqual([null, signal]);
    expect(readdirSync(out)).toEqual(left);
  });
});
