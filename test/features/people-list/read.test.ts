import { describe, expect, it } from "vitest";
import { readList } from "../../../lib/features/people-list/read.ts";
import { formatRows, parseRows } from "../../../lib/features/people-list/row-numbers.ts";
import { distinctIdentifiers } from "../../../lib/store/identifiers/identifier.ts";

const PEOPLE = ["ada@example.org", "ren\u00e9@example.org"];
const [A, R] = PEOPLE;

const listOf = async (file: string | Uint8Array, options = {}) => (await readList(Buffer.from(file), options)).list;
const read = async (file: string | Uint8Array, options = {}) =>
  distinctIdentifiers((await listOf(file, options)).subjects);

describe("a list of people", () => {
  it.each([
    ["no header", `${A}\n${R}`],
    ["a BOM and CRLF", `\ufeffEmail\r\n${A}\r\n${R}\r\n`],
    ["semicolons, and commas in names", `Name;E-Mail\nDoe, Ada;${A}\nRoe, R;${R}\n`],
    ["tabs", `Name\tContact\nAda\t${A}\nR\t${R}\n`],
    ["a title and blank rows", `Email erasures, March\n\nName,Email\n,\nAda,${A}\n\nR,${R}\n`],
    ["a separator line", `sep=;\nName;Email\nAda;${A}\nR;${R}\n`],
    ["case, accents, spaces and repeats", ` ADA@example.org \nrene\u0301@Example.org\u00a0\n${A}\n`],
    ["a dotted header", `user.email\n${A}\n${R}\n`],
    ["a repeated header", `Email\n${A}\nEmail\n${R}\n`],
    ["a name with the first address", `Contact\nSample Person <${A}>\nmailto:${R}`],
    ["no header, and a name with the first address", `Sample Person <${A}>\n${R}.`],
    ["an unknown header beside a known one", `Name,Zustellung\nAda,${A}\nR,${R}`],
    ["a title of one word", `Customers\nEmail\n${A}\n${R}`],
    ["a note over two lines", `Email,Note\n${A},"one\ntwo"\n${R},\n`],
  ])("is read with %s", async (_, file) => {
    expect(await read(file)).toEqual(PEOPLE);
  });

  it("accounts for every row that is not blank", async () => {
    expect(await listOf(`March\n\nName,Email\nAda,${A}\nAda,${A}\nBob,\nTotal: 3`, { skipRows: [6, 7] })).toEqual({
      people: [{ identifier: A, row: 4 }],
      subjects: [A],
      column: 2,
      headings: [
        { row: 1, text: "March" },
        { row: 3, text: "Name | Email" },
      ],
      duplicates: [5],
      skipped: [6, 7],
      hidden: [],
      otherSheets: [],
    });
  });

  it("gives each spelling as typed, since older data may lie under it", async () => {
    const spellings = ["+1 (415) 555-0123", "u-1", "+1 41 55 55 01 23"];

    expect(await listOf(`Phone\n${spellings.join("\n")}`, { column: "A" })).toMatchObject({
      people: [{ identifier: spellings[0] }, { identifier: "u-1" }],
      subjects: spellings,
      duplicates: [4],
    });
  });

  it.each([
    [`Email\nSample Person <a@example.org\n${R}`, [2]],
    [`Email\nno email\nuser-7\n${R}`, [2, 3]],
    [`jdoe\n${R}`, [1]],
    [`Sample Person\n${R}`, [1]],
    [`Ada,n/a\nR,${R}`, [1]],
    [`Ada,\nR,${R}`, [1]],
    [`Ada,jdoe,customer\nR,${R},customer`, [1]],
    [`${A}\nEmail\n${R}`, [2]],
    [`user-7\nEmail\n${R}`, [1]],
    [`Also a@example\nName,Email\nR,${R}`, [1]],
    [`Name,Email\nR,${R}\nAda,email`, [3]],
    [`Name,Email\nAda,\nR,${R}\nTotal: 30,`, [2, 4]],
  ])("drops no row that could name a person, unless it is skipped (%#)", async (file, skipRows) => {
    await expect(read(file)).rejects.toMatchObject({
      code: "bad_rows",
      next: expect.stringContaining(`--skip-rows ${formatRows(skipRows)}.`),
    });
    expect(await read(file, { skipRows })).toContain(R);
  });

  it.each([
    ["id\nu-1\nTotal: 30", "id", /Row 3 .* a total/],
    ["Name,id\nAda,7\nTotal,30", "id", /Row 3 .* a total/],
    ["id\nu-1\nu-2\nExported on Monday", "id", /Row 4 .* a remark/],
    ["id\nu-1\nNULL", "id", /Row 3 .* missing/],
    ["Name,id\nDoe, Ada,7", "id", /Row 2 .* shifted/],
    ["id\n'007", "id", /Row 2 .* a sign/],
    ["id\nu-1\na@@example.org", "id", /Row 3 .* doubled @/],
    ["id\n１０１", "id", /Row 2 .* full-width/],
    ["u-1\nid\nu-2", "id", /Row 1 .* above the header/],
    ["alice\nid\nbob", "id", /Row 1 .* above the header/],
    ["Kennung\nu-1\nu-2", "A", /Row 1 .* a header or an id/],
    ["B,A\nu-1,u-2", "A", /letter of column 1, and the header of column 2/],
  ])("refuses what may not be an id, in a column of ids (%#)", async (file, column, message) => {
    await expect(read(file, { column })).rejects.toThrow(message);
  });

  it.each([
    ["Name,Customer ID\nAda,007\nB,008", "B", ["007", "008"]],
    [`Name,Email\nAda,${A}`, "b", [A]],
    ["ID,Name\n7,Ada", "ID", ["7"]],
    ["mailman\nbob", "A", ["mailman", "bob"]],
    ["id\nauth0|5f7c\nauth0|6a1b", "id", ["auth0|5f7c", "auth0|6a1b"]],
    ["id|name\nu-1|Ada", "id", ["u-1"]],
    ['id\n="00123"', "id", ["00123"]],
    ["id\n@name:example.org", "id", ["@name:example.org"]],
  ])("takes a column by its letter or header (%#)", async (file, column, people) => {
    expect(await read(file, { column })).toEqual(people);
  });

  it("takes a doubted row when told to, but never one that names nobody", async () => {
    expect(await read(`Email\nuser-7\n${A}`, { takeRows: [2] })).toEqual(["user-7", A]);
    expect(await read("user\nbob", { column: "A", takeRows: [1] })).toEqual(["user", "bob"]);
    await expect(read(`Name,Email\nBob,\nAda,${A}`, { takeRows: [2] })).rejects.toThrow("names nobody");
    await expect(read(A, { skipRows: [31] })).rejects.toThrow("no row 31");
  });

  it("reads and writes row numbers", () => {
    expect(parseRows("2, 7-9,11")).toEqual([2, 7, 8, 9, 11]);
    expect(formatRows([2, 7, 8, 9, 11])).toBe("2,7-9,11");
    for (const bad of ["", "0", "3-2", "B", "1-9999999"]) expect(() => parseRows(bad)).toThrow("row numbers");
  });

  it.each([
    [`Email\nada.example.org\n${R}`, /Row 2 \("ada.example.org"\) is not one email address/],
    [`ada@example\n${R}`, /Row 1 \("ada@example"\)/],
    [`Name,Contact\nAda,\nR,${R}`, /Row 2 \("Ada"\) names nobody/],
    [`Email\n${A}\nmailto:\nn/a`, /Row 3 .* Row 4 /],
    [`Name,Email\nAda,${A}\n"R,${R}\nB,b@example.org`, /Row 3 has a misplaced or unclosed quote/],
    [`Email,Manager\n${A},${R}`, /column A \("Email", from row 2\) and in column B \("Manager"/],
    [`Exported by,dpo@example.org\n\nName,Email\nAda,${A}`, /Row 3 \("Email"\)/],
    ["id\nu-1\nu-2", /no email addresses/],
    ["", /is empty/],
    [Buffer.from(R, "latin1"), /encoding utf-8/],
    ["x".repeat(2 ** 21 + 1), /too large/],
    [Array.from({ length: 5001 }, (_, n) => `p${n}@example.org`).join("\n"), /5001 people/],
  ])("is refused with the cause (%#)", async (file, message) => {
    await expect(read(file)).rejects.toThrow(message);
  });

  it("takes a column and an encoding", async () => {
    expect(await read(`Title\nUser ID,Email\nU-1,${A}\n007,${R}`, { column: "user_id" })).toEqual(["U-1", "007"]);
    expect(await read("U-1\nu-1", { column: "1" })).toEqual(["U-1", "u-1"]);
    expect(await read(Buffer.from(`\ufeff${A}\r\n${R}`, "utf16le"), { encoding: "utf-16le" })).toEqual(PEOPLE);
    await expect(read("id\nU-1\n---", { column: "id" })).rejects.toThrow(/Row 3 .* names nobody/);
    await expect(read("id\n1.23457E+15", { column: "id" })).rejects.toThrow(/Row 2 .* changed by the spreadsheet/);
  });
});

describe("a list in another encoding", () => {
  const windows = Buffer.from("Email\r\nren\xe9.\x9aimek@example.org\r\n", "latin1");
  const unicode = (mark: string) => Buffer.from(`${mark}Name\tEmail\r\nAda\t${A}\r\n`, "utf16le");

  it.each([
    [windows, "windows-1252", "ren\u00e9.\u0161imek@example.org"],
    [unicode("\ufeff"), "utf-16le", A],
    [unicode(""), "utf-16le", A],
  ])("is refused with its remedy, and read once the encoding is given (%#)", async (file, encoding, person) => {
    await expect(read(file)).rejects.toMatchObject({
      code: "unreadable_list",
      next: expect.stringContaining(encoding),
    });
    expect(await read(file, { encoding })).toEqual([person]);
  });
});
