import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { AliasFinder } from "../../../lib/features/search/text/alias-finder.ts";
import { Automaton } from "../../../lib/features/search/text/automaton.ts";
import { StreamedSearch, searchPayload, WINDOW_BYTES } from "../../../lib/features/search/text/payload-search.ts";
import { TermFinder } from "../../../lib/features/search/text/term-finder.ts";

const finderOf = (term: string, isWhole = false) => new TermFinder([{ spellings: [term], isWhole }]);
const holds = (text: string | Buffer, term: string, isWhole = false) =>
  searchPayload(finderOf(term, isWhole), Buffer.from(text)).terms.has(0);
const inAscii = (text: string) =>
  JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

describe("the automaton", () => {
  it("reports exactly the occurrences that a plain search finds", () => {
    const word = (minLength: number, maxLength: number) =>
      fc.string({ unit: fc.constantFrom("a", "A", "b", "`", "@"), minLength, maxLength });
    const cases = fc
      .integer({ min: 1, max: 26 })
      .chain((shortest) =>
        fc.tuple(
          fc.array(word(shortest, shortest + 4), { minLength: 1, maxLength: 5 }),
          fc.array(fc.oneof(fc.nat(4), word(0, 30))),
        ),
      );
    fc.assert(
      fc.property(cases, ([patterns, parts]) => {
        const text = parts.map((part) => (typeof part === "string" ? part : patterns[part % patterns.length])).join("");
        const expected = patterns.flatMap((pattern, number) =>
          [...text].flatMap((_, start) =>
            text.toLowerCase().startsWith(pattern.toLowerCase(), start) ? `${number}@${start}` : [],
          ),
        );
        const found = [];
        new Automaton(patterns.map((each) => Buffer.from(each))).find(Buffer.from(text), (number, start) =>
          found.push(`${number}@${start}`),
        );
        expect(found.sort()).toEqual(expected.sort());
      }),
      { numRuns: 1000 },
    );
  });
});

describe("a term", () => {
  it.each([
    ["ANN@Example.COM", "ann@example.com"],
    ["STRASSE 5", "straße 5"],
    ["GROẞE", "grosse"],
    ["ΟΔΥΣΣΕΎΣ", "οδυσσεύς"],
    ["ИВАН Петров", "иван петров"],
    ["İSTANBUL ISIK", "istanbul ışık"],
    ["José".normalize("NFD"), "JOSÉ"],
    ["José", "josé".normalize("NFD")],
    ["Vi\u00ea\u0323t", "Việt"],
    ["한국".normalize("NFD"), "한국"],
    ["連絡先はａｎｎです", "ann"],
    ["an\u200bn\u00a0lee", "Ann Lee"],
    [inAscii("Zoë 😀 𐐀"), "zoë 😀 𐐨"],
    [JSON.stringify(JSON.stringify(inAscii('Zoë "Z" Lee'))), 'zoë "z" lee'],
    ['"a\\/b"', "a/b"],
    [JSON.stringify("CORP\\tom"), "corp\\tom"],
    ["?to=ann%40example.com", "ann@example.com"],
    [encodeURIComponent(encodeURIComponent("Zoë@example.com")), "zoë@example.com"],
    [encodeURIComponent(inAscii("Zoë")), "zoë"],
    ["“Pat O’Brien–Lee”", '"pat o\'brien-lee"'],
    ["Pat O'Brien", "O’Brien"],
    ["name=Ann+Lee", "ann lee"],
    ['"a\\/b%20c"', "a/b%20c"],
    [Buffer.from("Chère Zoë", "latin1"), "zoë"],
    [Buffer.from("\ufeffDear Zoë", "utf16le"), "zoë"],
    [Buffer.from("\ufeffDear Zoë", "utf16le").swap16(), "zoë"],
  ])("is found in %s", (text, term) => {
    expect(holds(text, term)).toBe(true);
  });

  it.each([
    ["ann@example.org", "ann@example.com"],
    ["ann`example.com", "ann@example.com"],
    ["ann%41example.com", "ann@example.com"],
    ["иван", "иваn"],
  ])("is not found in %s", (text, term) => {
    expect(holds(text, term)).toBe(false);
  });

  it("is found wherever it lies, however it is escaped", () => {
    const escapes = fc.array(fc.constantFrom(inAscii, JSON.stringify, encodeURIComponent), { maxLength: 3 });
    const filler = fc.string({ unit: fc.constantFrom(...'ab é中\n"\\/😀'), maxLength: 200, size: "max" });
    const term = fc
      .string({ unit: fc.constantFrom(...'xyzÄж中😀@/" .'), minLength: 1, maxLength: 30 })
      .map((text) => `q${text}q`);
    fc.assert(
      fc.property(filler, term, filler, escapes, (before, wanted, after, steps) => {
        const text = steps.reduce((plain, step) => step(plain), `${before}\n${wanted.toUpperCase()} ${after}`);
        expect(holds(text, wanted, true)).toBe(true);
      }),
      { numRuns: 500 },
    );
  });

  it.each([
    ["user-1", true],
    ["chat/user-1/2", true],
    ['"line\\nuser-1"', true],
    ["x%20user-1", true],
    ["用户user-1说", true],
    ["user-17", false],
    ["superuser-1", false],
    [`%41${" ".repeat(44)}user-17`, false],
  ])("that is an identifier stands alone in %s: %s", (text, expected) => {
    expect(holds(text, "user-1", true)).toBe(expected);
  });

  it("is not made up by half of a character at the edge of a window", () => {
    for (let gap = 0; gap < 160; gap++) expect(holds(`%41${" ".repeat(gap)}ann中`, "anna")).toBe(false);
  });

  it("that is an identifier is not made whole by the edge of a window", () => {
    for (let gap = 0; gap < 160; gap++) {
      expect(holds(`xuser-1${" ".repeat(gap)}%41${" ".repeat(gap)}user-17`, "user-1", true)).toBe(false);
    }
  });
});

describe("a streamed payload", () => {
  function stream(finder, payload: Buffer, chunkBytes: number) {
    const search = new StreamedSearch(finder);
    for (let start = 0; start < payload.length; start += chunkBytes)
      search.add(payload.subarray(start, start + chunkBytes));
    return search.end();
  }

  it("gives a term that lies across any border", () => {
    const written = encodeURIComponent(inAscii("Zoë@example.com"));
    const finder = finderOf("zoë@example.com", true);
    for (let before = 0; before <= written.length; before++) {
      const payload = Buffer.from(`${" ".repeat(WINDOW_BYTES - before)}${written}${" ".repeat(9000)}`);
      expect([...stream(finder, payload, 65_536).terms]).toEqual([0]);
    }
  });

  it("does not take a border for the end of a word", () => {
    const payload = Buffer.from(`${" ".repeat(WINDOW_BYTES - 6)}user-17 `);
    expect(stream(finderOf("user-1", true), payload, 1000).terms.size).toBe(0);
  });

  it("tells its form, and decodes it, from chunks of one byte", () => {
    expect([...stream(finderOf("zoë"), Buffer.from(`\ufeff${"x ".repeat(400)}Zoë`, "utf16le"), 1).terms]).toEqual([0]);
    expect(stream(finderOf("zoë"), gzipSync("Zoë"), 1).unread).toBe("compressed");
  });
});

describe("a payload that is not text", () => {
  it.each([
    [gzipSync("ann"), "compressed"],
    [gzipSync("ann").toString("base64"), "compressed"],
    ["%PDF-1.7\n", "pdf"],
    ["-----BEGIN PGP MESSAGE-----\n", "encrypted"],
    [Buffer.from("89504e470d0a1a0a", "hex"), "media"],
    [Buffer.concat([Buffer.from([0x90]), randomBytes(600)]), "binary"],
    ["", undefined],
    ["\u001b[1mbold\r\n\tПривет", undefined],
  ])("is named as such: %#", (payload, cause) => {
    expect(searchPayload(finderOf("ann"), Buffer.from(payload)).unread).toBe(cause);
  });

  it("still gives a term that is written plainly in it", () => {
    expect(holds("\0\u0001Zoë\0", "zoë")).toBe(true);
  });
});

describe("an identifier that is known only by its hash", () => {
  const hashes = (domain: string, text: string) => `${domain}:${text}`;
  const recognises = (text: string, alias: string) =>
    searchPayload(new AliasFinder(hashes, new Map([[hashes("subject", alias), [0]]])), Buffer.from(text)).terms.has(0);

  it.each([
    ["Write to <Ann.Lee@Example.com>.", "ann.lee@example.com"],
    ["?to=ann%40example.com&x=1", "ann@example.com"],
    [inAscii("“zoë@example.com”"), "zoë@example.com"],
    ["連絡先はann@example.comです", "ann@example.com"],
    ["call +44 (0)20 7946 0958 12 times", "+442079460958"],
    ["order_0F8FAD5B-D9CB-469F-A165-70867728950E_1", "0f8fad5b-d9cb-469f-a165-70867728950e"],
    ["exports/USER-17.json", "user-17"],
    ['{"customer":"cus_AbC123"}', "cus_AbC123"],
    ["by auth0|123, again auth0|123", "auth0|123"],
  ])("is recognised in %s", (text, alias) => {
    expect(recognises(text, alias)).toBe(true);
  });

  it("is not recognised in a longer word", () => {
    expect(recognises("user-170 joann@example.com", "user-17")).toBe(false);
  });

  it("never fails on any text", () => {
    const pieces = fc.string({ unit: fc.constantFrom(..."a1@+.-' é\u200b\u0301\u3164%\\\n(") });
    fc.assert(
      fc.property(pieces, (text) => !recognises(text, "nobody")),
      { numRuns: 3000 },
    );
  });
});
