import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { openList } from "../../../lib/features/people-list/files/open.ts";
import { textsOf } from "../../../lib/features/people-list/files/sheet.ts";
import { runCli } from "../../support/cli.ts";
import { describeClients, suiteFolder } from "../../support/clients.ts";
import { savedWorkbook } from "./workbook.ts";

const LIST = Buffer.from(
  [
    "March",
    "",
    "Note;Who",
    "=1+1;user-1",
    "é;user-2",
    "@x;One <A@example.org>",
    "again;user-1",
    "typo;user-9",
    "Total;5",
  ].join("\n"),
);
const OPTIONS = { column: "B", skipRows: [9] };

const linesOf = ({ bytes }) => Buffer.from(bytes).toString().split("\r\n");
const cellsOf = async (bytes: Uint8Array) => (await openList(bytes, undefined))[0].rows.map(textsOf);

describeClients("a filed list", ({ newStore }) => {
  async function filed(file = LIST, options: object = OPTIONS) {
    const store = newStore();
    await store.save("one", "1", { about: ["user-1"] });
    await store.save("two", "2", { about: ["user-2"] });
    await store.alias("user-1", ["a@example.org"]);
    const { subjects, rowMap } = await store.readPeopleList(file, options);
    return { store, subjects, rowMap, request: await store.forget({ subjects: [...subjects, "extra"] }, { rowMap }) };
  }

  it("comes back with each row's outcome, an alias as the same person, and formulas as text", async () => {
    const { store, request } = await filed();
    expect(linesOf(await store.listWithOutcomes(request, LIST))[4]).toBe("é;user-2;not erased yet;;awaiting");
    await store.hold({ subject: "user-2" });
    await store.waitFor(await store.approve(request, { effect: (await store.explain(request)).effect }));

    expect(linesOf(await store.listWithOutcomes(request, LIST))).toEqual([
      "\ufeffMarch;;;;",
      "",
      "Note;Who;Outcome;Same person as row;Request status",
      `"'=1+1";user-1;erased;;held`,
      "é;user-2;held;;held",
      `"'@x";One <A@example.org>;erased;4;held`,
      "again;user-1;erased;4;held",
      "typo;user-9;nothing found;;held",
      "Total;5;skipped;;",
      "",
    ]);
    expect((await store.registerEntry(request)).people.map(({ rows }) => rows)).toEqual([
      [4, 7],
      [5],
      [6],
      [8],
      undefined,
    ]);
    expect((await store.exportRegister()).split("\r\n")[1]).toMatch(/,"4,7",UTC,,,$/);
  });

  it("comes back as a workbook of text cells", async () => {
    const { store, request } = await filed();

    const { bytes } = await store.listWithOutcomes(request, LIST, { format: "xlsx" });

    expect((await cellsOf(bytes))[2]).toEqual(["=1+1", "user-1", "not erased yet", "awaiting"]);
    expect(strFromU8(unzipSync(bytes)["xl/worksheets/sheet1.xml"])).not.toContain("<f>");
  });

  it("is still accepted once a spreadsheet has saved it again", async () => {
    const { store, request } = await filed(savedWorkbook("hidden", "openpyxl"), { hidden: "skip" });
    await store.cancel(request);

    const { format, bytes } = await store.listWithOutcomes(request, savedWorkbook("hidden", "libreoffice"));

    expect(format).toBe("xlsx");
    expect((await cellsOf(bytes)).map((row) => row[3])).toEqual([
      "Outcome",
      "not erased",
      "skipped, hidden",
      "skipped, hidden",
      "not erased",
    ]);
  });

  it("is read again in the encoding with which it was filed", async () => {
    const file = Buffer.from(LIST.toString(), "latin1");
    const { store, request } = await filed(file, { ...OPTIONS, encoding: "windows-1252" });

    expect(linesOf(await store.listWithOutcomes(request, file))[4]).toMatch(/^é;/);
  });

  it("refuses any other file, and a row map for other people or another store", async () => {
    const { store, request, subjects, rowMap } = await filed();
    const mismatch = { code: "list_mismatch" };
    const text = LIST.toString();

    for (const other of [text.replace("user-9", "user-8"), text.replace("typo", "edited"), `\n${text}`, "\0"]) {
      await expect(store.listWithOutcomes(request, Buffer.from(other))).rejects.toMatchObject(mismatch);
    }
    await expect(store.forget({ subjects: subjects.toReversed() }, { rowMap })).rejects.toMatchObject(mismatch);
    await expect((await filed()).store.forget({ subjects }, { rowMap })).rejects.toMatchObject(mismatch);
    await expect(store.listWithOutcomes(await store.forget({ subjects }), LIST)).rejects.toMatchObject({
      code: "no_list",
    });
  });
});

describe("a list on the command line", { timeout: 120_000 }, () => {
  const folder = suiteFolder();
  const run = (line: string, stdin = "") => runCli(join(folder(), "home"), line.split(" "), { stdin });

  it("erases the customer who is displayed, and keeps only row numbers", async () => {
    const [list, output] = [join(folder(), "march.xlsx"), join(folder(), "done.csv")];
    await writeFile(list, savedWorkbook("formats", "libreoffice"));
    await run("save s shown - --about 00123", "a");
    await run("save s stored - --about 123", "b");
    await run("people alias s 00123 C-007");

    const refused = await run(`erase s --subjects ${list} --column B --yes`);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("--skip-rows 9-13")]);
    const { stdout, stderr } = await run(`erase s --subjects ${list} --column B --skip-rows 9-12 --skip-rows 13 --yes`);

    expect(stderr).toContain("Skipped: rows 9-13.");
    expect(stdout).toMatch(/^3 +C-007 +same person as 00123/m);
    expect(stdout).toMatch(/^1 erased, /m);
    expect([(await run("read s stored")).stdout, (await run("read s shown")).stdout]).toEqual(["b", ""]);

    const [, request] = /register outcomes (\S+)/.exec(stdout) ?? [];
    expect((await run(`register show ${request}`)).stdout).toMatch(/erased .* 2$/m);
    await run(`register outcomes ${request} ${list} ${output}`);
    expect(await readFile(output, "utf8")).toContain("zeros,00123,erased,,complete\r\nprefix,C-007,erased,2,complete");

    const entries = await readdir(join(folder(), "home"), { recursive: true, withFileTypes: true });
    for (const entry of entries.filter((each) => each.isFile())) {
      expect(await readFile(join(entry.parentPath, entry.name), "latin1")).not.toMatch(
        /C-007|012-34-5678|Customers|march\.xlsx/,
      );
    }
  });
});
