import { execFile } from "node:child_process";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { connect } from "../../lib/index.ts";
import { suiteFolder, suiteServer } from "../support/clients.ts";

const run = (example: string, args: string[] = [], env = {}) =>
  promisify(execFile)(process.execPath, ["--import", "tsx", `examples/${example}/main.ts`, ...args], {
    env: { ...process.env, ...env },
  });

const PAGES = ["outside-copies", "restore-jobs", "postgres-and-s3"];
const manual = (await Promise.all(PAGES.map((page) => readFile(`docs/${page}.md`, "utf8")))).join("");

describe("the examples", () => {
  const folder = suiteFolder();
  const server = suiteServer();

  it("import no file outside their own folder, since the package ships them without lib/", async () => {
    const files = (await readdir("examples", { recursive: true })).filter((name) => name.endsWith(".ts"));
    expect(files).not.toEqual([]);
    for (const name of files) expect(await readFile(join("examples", name), "utf8"), name).not.toContain('from "../');
  });

  it("erase a person from the assistant's index and cache, with the output that the manual shows", async () => {
    const { stdout } = await run("assistant-memory");

    expect(stdout).toMatch(/acknowledged by index-and-cache.\nThe index holds 1 and the cache 1.\n[^\n]*\["I take tea/);
    expect(manual).toContain(`\`\`\`text\n${stdout}\`\`\``);
  });

  it("restore a snapshot until something is forgotten, and then only its survivors", async () => {
    const { url, ownerToken } = server();
    const token = await ownerToken();
    const job = (...args) => run("restore-job", args, { FORGETGATE_URL: url, FORGETGATE_TOKEN: token });
    const restored = async (...args) => JSON.parse((await job("restore", ...args)).stdout).map(({ text }) => text);
    const store = (await connect(url, { token })).store("s");
    await store.save("a", "goes");
    await store.save("b", "stays");
    const snapshot = join(folder(), "snapshot.json");
    await writeFile(snapshot, (await job("snapshot", "s")).stdout);
    expect(await restored(snapshot)).toEqual(["goes", "stays"]);

    const [{ receipt }] = await store.receipts(await store.forget({ ids: ["a"] }, { approve: true }));

    await expect(job("restore", snapshot)).rejects.toMatchObject({ code: 3, stdout: "" });
    expect(await restored(snapshot, "--salvage")).toEqual(["stays"]);
    expect(receipt.stays.outsideCopies.count).toBe(1);
  });

  it("are quoted truly in the manual", async () => {
    const unindented = (text) => text.replace(/^ +/gm, "");
    const quotes = [...manual.matchAll(/^```\w+\n(?:\/\/|#) (examples\/\S+)\n(.*?)^```/gms)];

    expect(new Set(quotes.map(([, path]) => path.split("/")[1]))).toEqual(
      new Set(["assistant-memory", "postgres-and-s3", "restore-job"]),
    );
    for (const [, path, code] of quotes) expect(unindented(await readFile(path, "utf8"))).toContain(unindented(code));
  });
});
