import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { build } from "esbuild";
import { getDocumentProxy } from "unpdf";
import { describe, expect, it } from "vitest";
import { findFont } from "../../../lib/features/pdf/fonts.ts";
import { checkImage, MAX_IMAGE_BYTES } from "../../../lib/features/pdf/images.ts";
import type { SealedPdfInput } from "../../../lib/features/pdf/input.ts";
import { renderSealedPdf } from "../../../lib/features/pdf/render.ts";
import { loadHarfBuzz } from "../../../lib/features/pdf/shaper.ts";
import { copyFonts } from "../../../scripts/copy-fonts.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { full, photographJpeg, redacted, SCRIPTS, signaturePng } from "./samples.ts";

/** What an independent reader finds on the pages. */
async function read(input: SealedPdfInput) {
  const pdf = await getDocumentProxy(new Uint8Array(await renderSealedPdf(input)));
  const items = [];
  for (let page = 1; page <= pdf.numPages; page++) {
    for (const item of (await (await pdf.getPage(page)).getTextContent()).items) {
      if ("str" in item) items.push({ text: item.str, left: item.transform[4], right: item.transform[4] + item.width });
    }
  }
  return { items, pages: pdf.numPages, text: items.map(({ text }) => text).join("") };
}

/** The text that the first page says its glyphs stand for. The other reader ignores this, so it is parsed here. */
async function actualTexts(input: SealedPdfInput) {
  const file = (await renderSealedPdf(input)).toString("latin1");
  const [, page] = /\/Contents (\d+) 0 R/.exec(file);
  const [, stream] = new RegExp(`\n${page} 0 obj.*?stream\n(.*?)\nendstream`, "s").exec(file);
  const content = inflateSync(Buffer.from(stream, "latin1")).toString("latin1");
  const controls = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };
  return [...content.matchAll(/\/ActualText \(((?:\\.|[^\\)])*)\)/gs)].map(([, escaped]) => {
    const bytes = escaped.replace(/\\(.)/gs, (_, character) => controls[character] ?? character);
    return new TextDecoder("utf-16be").decode(Buffer.from(bytes, "latin1"));
  });
}

describe("the sealed PDF", () => {
  it("shows the document, the signers, the trail and the hashes", async () => {
    const { text } = await read(full);
    const expected = ["Sample agreement", "Sample Signer", "two@example.com", "2026-03-02 10:14:00 UTC", "Drawn"];
    for (const part of [...expected, full.verificationCode, full.documentHash, full.certificateHash]) {
      expect(text).toContain(part);
    }
  });

  it("has a glyph for every character of every sample script", async () => {
    const { text } = await read(full);
    expect(text).not.toContain("[U+");
    for (const sample of [SCRIPTS.latin, SCRIPTS.greek, SCRIPTS.cyrillic, SCRIPTS.chinese, SCRIPTS.korean]) {
      expect(text).toContain(sample);
    }
  });

  it("draws the letters of each script that has a font of its own", async () => {
    // These are Unicode's codes for the scripts.
    const scripts = `Khmr Laoo Mymr Tibt Thaa Bopo Adlm Bali Bamu Bugi Buhd Cans Cham Cher Copt Rohg Hano Java Kali Lepc Limb
      Lisu Mtei Plrd Mong Talu Newa Nkoo Olck Osge Saur Sund Sylo Syrc Tglg Tagb Tale Lana Tavt Tfng Vaii Yiii`;
    const everything = Array.from({ length: 0x1f000 }, (_, index) => String.fromCodePoint(index)).join("");
    const lines = scripts.split(/\s+/).map((script) => {
      const letters = everything.match(new RegExp(`(?=\\p{L})\\p{sc=${script}}`, "gu"));
      return `${script} ${letters.slice(3, 12).join("")}`;
    });
    expect((await read({ ...full, text: lines.join("\n") })).text.match(/\w* ?\[U\+\w+/g)).toBeNull();
  });

  it.each([
    ["Burmese", "မေ", "ေ"],
    ["Khmer", "កេ", "េ"],
  ])("draws a %s vowel to the left of the consonant that it follows", async (_, syllable, vowel) => {
    const font = findFont(await loadHarfBuzz(), syllable, 400, "noto-sans-sc");
    expect(font.layout(syllable).glyphs[0].id).toBe(font.glyphForCodePoint(vowel.codePointAt(0)).id);
  });

  it.each([
    ["Burmese", "န္တ"],
    ["Khmer", "ខ្ម"],
    ["Tibetan", "སྒྲ"],
  ])("stacks %s consonants in the width of one", async (_, stack) => {
    const font = findFont(await loadHarfBuzz(), stack, 400, "noto-sans-sc");
    const widest = Math.max(...[...stack].map((letter) => font.glyphForCodePoint(letter.codePointAt(0)).advanceWidth));
    expect(font.layout(stack).advanceWidth).toBeLessThan(1.2 * widest);
  });

  it("sets Adlam from the right margin", async () => {
    const { items } = await read({ ...full, text: `${SCRIPTS.adlam} LAST` });
    expect(items.find(({ text }) => text.includes("LAST")).left).toBeGreaterThan(350);
  });

  it("says where to verify it, and that its code does not check a file", async () => {
    const { text } = await read({ ...full, verifyUrl: "https://sign.example.com/verify" });
    expect(text).toMatch(/Where to verify ?https:\/\/sign.example.com\/verify.*does not check a file/);
    expect((await read(redacted)).text).toContain("forgetgate verify --pdf FILE");
  });

  it("spells out for copying the text whose glyphs are joined or reordered", async () => {
    const samples = ["نص تجريبي", SCRIPTS.bengali, SCRIPTS.tamil, SCRIPTS.thai, "ស្រីពេជ្រ", "ကျော်မြင့်", "སྒྲོལ་མ"];
    expect(await actualTexts({ ...full, signers: [], text: [SCRIPTS.latin, ...samples].join("\n") })).toEqual(
      samples.map((sample) => sample.normalize("NFC")),
    );
  });

  it("sets a right-to-left paragraph from the right margin", async () => {
    const { items } = await read({ ...full, text: "שלום FIRST עולם SECOND" });
    const leftOf = (word: string) => items.find(({ text }) => text.includes(word))?.left;
    const positions = ["SECOND", "עולם", "FIRST", "שלום"].map(leftOf);
    expect(positions).toEqual(positions.toSorted((a, b) => a - b));
    expect(positions[0]).toBeGreaterThan(350);
  });

  it("prints the code point of a character that no font has", async () => {
    expect((await read({ ...full, text: "a\u{13000}b\u0000c" })).text).toContain("a[U+13000]b[U+0000]c");
  });

  it("wraps long text and unbroken words inside the margins, and loses nothing", async () => {
    const { items, text, pages } = await read({ ...full, text: `${"ж".repeat(3000)} ${"щщщ ".repeat(2000)}` });
    expect(pages).toBeGreaterThan(3);
    expect([text.match(/ж/g)?.length, text.match(/щ/g)?.length]).toEqual([3000, 6000]);
    expect(Math.max(...items.map(({ right }) => right))).toBeLessThan(536);
  });

  it("marks a redacted copy with its date, and shows only evidence", async () => {
    const { text } = await read({ ...full, ...redacted, signers: full.signers });
    expect(text).toContain("REDACTED on 2027-03-02");
    expect(text).toContain(redacted.certificateHash);
    expect(text).not.toMatch(/Sample|example\.com/);
  });

  it("renders from a bundle that has no node_modules", { timeout: 60_000 }, async () => {
    const outdir = scratchFolder();
    const contents = `import { renderSealedPdf } from "../../../lib/features/pdf/render.ts"; import { full } from "./samples.ts";
      process.stdout.write(await renderSealedPdf(full));`;
    const outfile = join(outdir, "render.mjs");
    const js = 'import{createRequire as from}from"node:module";const require=from(import.meta.url);';
    const stdin = { contents, resolveDir: import.meta.dirname };
    await build({
      stdin,
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      mainFields: ["module", "main"],
      banner: { js },
    });
    await copyFonts(outdir);
    expect(execFileSync(process.execPath, [outfile]).toString("latin1")).toMatch(
      /^%PDF-[\s\S]*noto-sans-arabic[\s\S]*NotoSansKhmer/,
    );
  });
});

describe("images", () => {
  const vast = signaturePng();
  vast.writeUInt32BE(100_000, 16);
  const vastJpeg = Buffer.from(photographJpeg());
  vastJpeg.writeUInt32BE(0x4000_4000, vastJpeg.indexOf(Buffer.from([0xff, 0xc0])) + 5);

  it("accepts PNG and JPEG", () => {
    expect([signaturePng(), photographJpeg()].map((image) => checkImage(image, "It"))).toEqual([
      "image/png",
      "image/jpeg",
    ]);
  });

  it.each([
    ["another format", Buffer.from("<svg/>"), "invalid_image"],
    ["a cut PNG", signaturePng().subarray(0, 200), "invalid_image"],
    ["a cut JPEG", photographJpeg().subarray(0, 900), "invalid_image"],
    ["too many bytes", Buffer.alloc(MAX_IMAGE_BYTES + 1), "image_too_large"],
    ["a PNG of too many pixels", vast, "image_too_large"],
    ["a JPEG of too many pixels", vastJpeg, "image_too_large"],
  ])("refuses %s", (_, image, code) => {
    expect(() => checkImage(image, "The signature")).toThrow(expect.objectContaining({ code }));
  });

  it("says whose image cannot be drawn", async () => {
    const signers = [{ id: "s1", name: "Sample", photograph: signaturePng().subarray(0, 200) }];
    await expect(renderSealedPdf({ ...full, signers })).rejects.toThrow("The photograph of signer 1 is damaged");
  });
});
