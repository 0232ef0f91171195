import { describe, expect, it } from "vitest";
import { readList } from "../../../lib/features/people-list/read.ts";
import { rows, savedWorkbook, text, workbook } from "./workbook.ts";

const listOf = async (file: Uint8Array, options = {}) => (await readList(file, options)).list;
const read = async (file: Uint8Array, options = {}) => (await listOf(file, options)).subjects;
const addresses = (letters: string) => [...letters].map((letter) => `${letter}@example.org`);

describe.each(["openpyxl", "libreoffice"])("a workbook from %s", (writer) => {
  const formats = savedWorkbook("formats", writer);
  const hidden = savedWorkbook("hidden", writer);

  it.each(["Customer", "B", "2"])("is read as it is displayed, in column %s", async (column) => {
    const displayed = ["00123", "C-007", "+14155550123", "012-34-5678", "123456789012345", "007", "ID-x9"];

    expect(await read(formats, { column, skipRows: [9, 10, 11, 12, 13, 14] })).toEqual(displayed);
  });

  it.each([
    'Row 9 ("2030-03-01") is a date',
    'Row 10 ("12,345") is how the number 12345 is displayed',
    '000") has more digits than a spreadsheet keeps',
    'Row 12 ("42") is how the number 41.6 is displayed',
    'Row 13 ("55") has a format that displays nothing',
  ])("is refused where the display leaves the id in doubt: %s", async (message) => {
    await expect(read(formats, { column: "B" })).rejects.toThrow(message);
  });

  it("is refused for filtered rows, with their numbers and both choices", async () => {
    await expect(read(hidden, { sheet: "March", column: "Email" })).rejects.toMatchObject({
      code: "hidden_people",
      message: expect.stringContaining("rows 3-4"),
      next: expect.stringMatching(/--hidden skip .* --hidden include/),
    });
  });

  it("leaves out hidden rows, columns and sheets when told to, and says so", async () => {
    expect(await listOf(hidden, { hidden: "skip" })).toMatchObject({
      subjects: addresses("ad"),
      hidden: [3, 4],
      otherSheets: ["February"],
    });
  });

  it("takes hidden rows when told to, all or by number", async () => {
    const place = { sheet: "March", column: "A" };

    expect(await read(hidden, { ...place, hidden: "include" })).toEqual(addresses("abcd"));
    expect(await read(hidden, { ...place, skipRows: [3], takeRows: [4] })).toEqual(addresses("acd"));
  });

  it("never passes over, or picks, a hidden column or sheet by itself", async () => {
    await expect(read(hidden)).rejects.toThrow('column C ("Manager", hidden');
    await expect(read(hidden, { column: "A" })).rejects.toThrow('"March" and "February" (hidden)');
    await expect(read(hidden, { sheet: "March", column: "3" })).rejects.toThrow("Column C is hidden");
    expect(await read(hidden, { sheet: "february" })).toEqual(["Sample Person <e@example.org>"]);
  });
});

describe("a workbook", () => {
  const list = [text("B2", "Email"), text("B3", "a@example.org"), text("B5", "b@example.org")];
  const withRow = (cell: string, after = "") => workbook({ S: rows(...list, cell) + after });

  it("gives a formula's result, and is refused where there is none", async () => {
    const options = { column: "B", skipRows: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13] };

    expect(await read(savedWorkbook("formats", "libreoffice"), options)).toEqual(["00042"]);
    await expect(read(savedWorkbook("formats", "openpyxl"), options)).rejects.toThrow(/Row 14 .* no result/);
  });

  it("is read past a cover sheet, unless its words could be user names", async () => {
    const ids = (id: string) =>
      workbook({ Cover: rows(text("A1", "Hello")), S: rows(text("A1", "id"), text("A2", id)) });

    expect(await read(ids("u-1"), { column: "id" })).toEqual(["u-1"]);
    await expect(read(ids("alice"), { column: "id" })).rejects.toThrow('"Cover" and "S"');
    expect(await read(workbook({ Cover: rows(text("A1", "Hello")), S: rows(...list) }))).toEqual(addresses("ab"));
  });

  it.each(["Sample Person &lt;c@example.org&gt;", "c@example", "user-7", "+1 415 555 0123"])(
    "is refused if another sheet holds %s",
    async (cell) => {
      const file = workbook({ March: rows(...list), April: rows(text("A1", cell)) });

      await expect(read(file)).rejects.toThrow('"March" and "April"');
      await expect(read(file, { column: "Email" })).rejects.toThrow('"March" and "April"');
      expect(await listOf(file, { sheet: "March" })).toMatchObject({ otherSheets: ["April"] });
    },
  );

  it("joins a cell's runs, without reading aids, and decodes its escapes", async () => {
    const runs = "<r><t>&#x20BB7;&amp;</t></r><r><t>_x005F_x0041_</t></r><rPh><t>ヨシ</t></rPh>";
    const file = workbook({ S: rows(text("A1", "id"), `<c t="inlineStr"><is>${runs}</is></c>`) });

    expect(await read(file, { column: "id" })).toEqual(["\u{20BB7}&_x0041_"]);
  });

  it("is read whatever its number of blank rows, and however far off a cell lies", async () => {
    const file = withRow(`</row>${"<row/>".repeat(60_000)}<row>${text("XFD1048576", "x")}`);

    expect(await read(file, { skipRows: [1_048_576] })).toEqual(addresses("ab"));
  });

  it.each([
    ["a failed formula", () => withRow('<c r="B6" t="e"><v>#N/A</v></c>'), /Row 6 \("#N\/A"\)/],
    [
      "a cell under a merged one",
      () => withRow(text("B6", "c@example.org"), '<mergeCells><mergeCell ref="B5:B6"/></mergeCells>'),
      /hides or filters out row 6\./,
    ],
    ["a row of no height", () => withRow(`</row><row ht="0">${text("B7", "c@example.org")}`), /out row 7\./],
    ["more rows than a sheet has", () => withRow(`</row>${"<row/>".repeat(1_100_000)}<row>`), /more than 1048576 rows/],
    ["a zip bomb", () => withRow(" ".repeat(33 * 2 ** 20)), /unpacks to more/],
    ["a missing end", () => withRow("").subarray(0, -30), /not a readable xlsx/],
    ["a sheet that is cut short", () => workbook({ S: rows(...list).slice(0, -18) }), /not a readable xlsx/],
    ["two cells in one place", () => withRow(text("B6", "c@example.org").repeat(2)), /not a readable xlsx/],
    ["a password", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), /has a password/],
  ])("is refused for %s", async (_, file, message) => {
    await expect(read(file())).rejects.toThrow(message);
  });
});
