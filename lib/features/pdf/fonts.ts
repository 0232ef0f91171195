import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { create, type Font } from "fontkit";
import { LRUCache } from "lru-cache";
import { packagedPath, packageMissing, runningFile } from "../../kernel/common/installed-package.ts";
import { ALPHABETS, CJK, FONT_FAMILIES, FONT_FILE_SUFFIX, fontPackage } from "./font-families.ts";

export type Weight = 400 | 600;

/** PDFKit has no option for direction, but hands features to the font. This one asks for right to left. */
export const RIGHT_TO_LEFT = "rtla";

interface Slice {
  readonly file: string;
  readonly characters: RegExp;
}

/** The fonts ship once, beside the Lambda handlers. A checkout that has not built those uses the fonts' own packages. */
function folderOf(family: string): string {
  const places = [join(dirname(runningFile()), "fonts", family), packagedPath("lambdas", "fonts", family)];
  const shipped = places.find((folder) => folder && existsSync(join(folder, "unicode.json")));
  try {
    return shipped ?? dirname(createRequire(runningFile()).resolve(`${fontPackage(family)}/unicode.json`));
  } catch (cause) {
    throw packageMissing("Making a PDF", cause);
  }
}

const slices = new LRUCache<string, Slice[]>({
  max: FONT_FAMILIES.length,
  memoMethod: (family) => {
    const folder = folderOf(family);
    const ranges: Record<string, string> = JSON.parse(readFileSync(join(folder, "unicode.json"), "utf8"));
    return Object.entries(ranges).map(([name, list]) => ({
      file: join(folder, "files", `${family}-${name.replace(/[[\]]/g, "")}${FONT_FILE_SUFFIX}`),
      characters: new RegExp(`[${list.replace(/U\+|,|\s/g, " ").replace(/ *([0-9a-f]+)/gi, "\\u{$1}")}]`, "u"),
    }));
  },
});

const fonts = new LRUCache<string, Font, { file: string; weight: Weight }>({
  max: 1024,
  memoMethod: (_key, _stale, { context: { file, weight } }) => {
    // Even at the default weight: only an instance of a WOFF2 font can be subsetted.
    const font = (create(readFileSync(file)) as Font).getVariation({ wght: weight });
    // PDFKit takes two instances with one name for the same font.
    Object.defineProperty(font, "postscriptName", { value: `${basename(file, FONT_FILE_SUFFIX)}-${weight}` });
    const layout = font.layout.bind(font);
    // Left to itself, the font would guess from the script, and reverse Arabic digits.
    font.layout = (text, features) =>
      layout(
        text,
        [],
        undefined,
        undefined,
        Array.isArray(features) && features.includes(RIGHT_TO_LEFT) ? "rtl" : "ltr",
      );
    return font;
  },
});

export function covers(font: Font, text: string): boolean {
  return [...text].every((character) => font.hasGlyphForCodePoint(character.codePointAt(0) ?? 0));
}

/** Kana or Hangul in a paragraph tell which forms its Chinese characters should take. */
export function cjkFamilyOf(paragraph: string): string {
  if (/[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(paragraph)) return CJK.japanese;
  return /\p{Script=Hangul}/u.test(paragraph) ? CJK.korean : CJK.chinese;
}

/** The first font that has all of a cluster's characters. Only slices that claim one of them are read. */
export function findFont(cluster: string, weight: Weight, cjkFamily: string): Font | undefined {
  for (const family of new Set([...ALPHABETS, cjkFamily, ...FONT_FAMILIES])) {
    for (const { file, characters } of slices.memo(family)) {
      if (!characters.test(cluster)) continue;
      const font = fonts.memo(`${weight} ${file}`, { context: { file, weight } });
      if (covers(font, cluster)) return font;
    }
  }
  return undefined;
}
