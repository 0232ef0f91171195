import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { suiteFolder } from "../support/clients.ts";

const home = suiteFolder();
const run = (...args: string[]) => runCli(home(), args);
const save = (id: string, stdin: string, ...flags: string[]) =>
  runCli(home(), ["save", "s", id, "-", "--json", ...flags], { stdin });

it("gets, updates on a condition, deletes and saves again", async () => {
  expect((await run("get", "s", "note", "--json")).json()).toEqual([null]);
  const { revision } = (await save("note", "first", "--if-latest", "none")).json();
  expect((await save("note", "CANARY", "--if-latest", revision)).code).toBe(0);
  expect(await save("note", "third", "--if-latest", `note@${revision}`)).toMatchObject({ code: 2 });
  await save("summary", "short", "--depends-on", `note@${revision}`);
  expect((await run("get", "s", "note", "summary")).stdout).toBe("CANARYshort");

  expect(await run("delete", "s", "note")).toMatchObject({ code: 2, stderr: expect.stringContaining("--cascade") });
  expect((await run("delete", "s", "--prefix", "no", "--cascade")).stdout).toContain("Deleted 3 revisions");
  expect(await run("get", "s", "note")).toMatchObject({ code: 2, stdout: "" });
  await run("cleanup", "s");
  expect(() => execFileSync("grep", ["-rq", "CANARY", home()])).toThrow();

  expect((await save("note", "first")).json().revision).not.toBe(revision);
  await run("forget", "s", "--id", "note", "--yes");
  expect((await save("note", "first")).code).toBe(3);
  expect((await save("note", "first", "--even-if-forgotten")).code).toBe(0);
});
