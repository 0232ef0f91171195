import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { create, type Font } from "fontkit";
import { LRUCache } from "lru-cache";
import { ALPHABETS, CJK, FONT_FAMILIES, fontPackage, isStatic, sliceFile } from "./font-families.ts";
import { type Direction, type HarfBuzz, shaperOf } from "./shaper.ts";
import { shippedFile } from "./shipped-files.ts";
import { unpackWoff } from "./woff.ts";

export type Weight = 400 | 600;

/** PDFKit has no option for direction, but hands features to the font. This one asks for right to left. */
export const RIGHT_TO_LEFT = "rtla";

interface Slice {
  readonly file: string;
  readonly characters: RegExp;
}

const slices = new LRUCache<string, Slice[]>({
  max: FONT_FAMILIES.length,
  memoMethod: (family) => {
    const index = shippedFile(`${family}/unicode.json`, `${fontPackage(family)}/unicode.json`);
    const ranges: Record<string, string> = JSON.parse(readFileSync(index, "utf8"));
    return Object.entries(ranges).flatMap(([name, list]) => {
      const file = sliceFile(family, name);
      const characters = new RegExp(`[${list.replace(/U\+|,|\s/g, " ").replace(/ *([0-9a-f]+)/gi, "\\u{$1}")}]`, "u");
      return file ? { file: join(dirname(index), file), characters } : [];
    });
  },
});

/** Left to itself, a font would guess from the script, and reverse Arabic digits. */
const directionOf = (features: unknown): Direction =>
  Array.isArray(features) && features.includes(RIGHT_TO_LEFT) ? "rtl" : "ltr";

function variableFont(file: string, weight: Weight): Font {
  // Even at the default weight: only an instance of a WOFF2 font can be subsetted.
  const font = (create(readFileSync(file)) as Font).getVariation({ wght: weight });
  // PDFKit takes two instances with one name for the same font.
  Object.defineProperty(font, "postscriptName", { value: `${basename(file, "-wght-normal.woff2")}-${weight}` });
  const layout = font.layout.bind(font);
  font.layout = (text, features) => layout(text, [], undefined, undefined, directionOf(features));
  return font;
}

function staticFont(file: string, harfBuzz: HarfBuzz): Font {
  const bytes = unpackWoff(readFileSync(file));
  const font = create(bytes) as Font;
  const shape = shaperOf(harfBuzz, font, bytes);
  font.layout = (text, features) => shape(text, directionOf(features));
  return font;
}

const fonts = new LRUCache<string, Font, () => Font>({
  max: 1024,
  memoMethod: (_key, _stale, { context }) => context(),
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
export function findFont(harfBuzz: HarfBuzz, cluster: string, weight: Weight, cjkFamily: string): Font | undefined {
  for (const family of new Set([...ALPHABETS, cjkFamily, ...FONT_FAMILIES])) {
    for (const { file, characters } of slices.memo(family)) {
      if (!characters.test(cluster)) continue;
      const font = isStatic(family)
        ? fonts.memo(file, { context: () => staticFont(file, harfBuzz) })
        : fonts.memo(`${weight} ${file}`, { context: () => variableFont(file, weight) });
      if (covers(font, cluster)) return font;
    }
  }
  return undefined;
}
