import { pathToFileURL } from "node:url";
import type { Font, GlyphRun } from "fontkit";
import type * as HarfBuzzModule from "harfbuzzjs";
import { sum } from "../../kernel/common/collections.ts";
import { shippedFile } from "./shipped-files.ts";

export type HarfBuzz = typeof HarfBuzzModule;
export type Direction = "ltr" | "rtl";

/** It stays out of the bundles: it loads WebAssembly with a top-level `await`, which a CommonJS bundle cannot have. */
export function loadHarfBuzz(): Promise<HarfBuzz> {
  return import(pathToFileURL(shippedFile("harfbuzz/dist/index.mjs", "harfbuzzjs")).href);
}

/**
 * Chooses and places the glyphs of a text with HarfBuzz, and gives them as fontkit would. Fontkit has no rules for
 * Burmese, and those that it has for Khmer and several other scripts are incomplete.
 */
export function shaperOf(hb: HarfBuzz, font: Font, bytes: Buffer): (text: string, direction: Direction) => GlyphRun {
  const shaping = new hb.Font(new hb.Face(new hb.Blob(new Uint8Array(bytes).buffer)));
  const buffer = new hb.Buffer();
  return (text, direction) => {
    buffer.reset();
    buffer.addText(text);
    buffer.setDirection(direction === "rtl" ? hb.Direction.RTL : hb.Direction.LTR);
    buffer.guessSegmentProperties();
    hb.shape(shaping, buffer);
    const codePoints = Array.from(text, (character) => character.codePointAt(0) ?? 0);
    const spellings = new Map(codePoints.map((codePoint) => [font.glyphForCodePoint(codePoint).id, [codePoint]]));
    const glyphs = buffer.getGlyphInfos().map(({ codepoint: id }) => ({
      id,
      advanceWidth: font.getGlyph(id).advanceWidth,
      codePoints: spellings.get(id) ?? [],
    }));
    const positions = buffer
      .getGlyphPositions()
      .map(({ xAdvance, yAdvance, xOffset, yOffset }) => ({ xAdvance, yAdvance, xOffset, yOffset }));
    // These are the parts of a run that PDFKit reads. It scales the positions in place before it asks for the width.
    return {
      glyphs,
      positions,
      get advanceWidth() {
        return sum(positions, ({ xAdvance }) => xAdvance);
      },
    } as GlyphRun;
  };
}
