import bidiFactory, { type Bidi, type EmbeddingLevels } from "bidi-js";
import type { Font } from "fontkit";
import { at, sum } from "../../kernel/common/collections.ts";
import { breaksIn, CLUSTER } from "./breaks.ts";
import { cjkFamilyOf, covers, findFont, RIGHT_TO_LEFT, type Weight } from "./fonts.ts";
import type { HarfBuzz } from "./shaper.ts";
import type { SpellingDocument } from "./spelling-document.ts";

// The package is CommonJS, and its types describe an ES module.
const bidi = (bidiFactory as unknown as () => Bidi)();
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** A letter of a script whose glyphs may be joined, split or reordered, and so do not spell the text. */
const SHAPED =
  /(?![\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}\p{sc=Armn}\p{sc=Geor}\p{sc=Ethi}\p{sc=Hebr}\p{sc=Hani}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Zyyy}\p{sc=Zinh}])[\p{L}\p{M}]/u;
/** No line holds this many characters, so a longer word is split without being measured whole. */
const LONGEST_WORD = 400;

export interface Style {
  readonly size: number;
  readonly weight: Weight;
  readonly color: string;
}

/** Text in one font and one direction, in reading order. */
interface TextRun {
  readonly start: number;
  readonly font: Font;
  readonly level: number;
  text: string;
}

export interface Line {
  /** From left to right. */
  readonly runs: readonly TextRun[];
  readonly rightToLeft: boolean;
  readonly style: Style;
}

interface Paragraph {
  readonly text: string;
  readonly style: Style;
  readonly cjkFamily: string;
  readonly embedding: EmbeddingLevels;
}

const isRightToLeft = (level: number): boolean => level % 2 === 1;
const optionsOf = ({ level }: TextRun): PDFKit.Mixins.TextOptions =>
  isRightToLeft(level) ? { features: [RIGHT_TO_LEFT] } : {};
const codePointLabel = (character: string): string =>
  `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`;

const BIDI_STAND_INS: Readonly<Record<string, string>> = { R: "\u05d0", AL: "\u0627", AN: "\u0660", NSM: "\u0300" };

/** The library reads UTF-16 units, and so takes Adlam, which needs two a letter, for a left-to-right script. */
function levelsOf(text: string): EmbeddingLevels {
  const standIn = (wide: string): string => BIDI_STAND_INS[bidi.getBidiCharTypeName(wide)]?.repeat(2) ?? wide;
  return bidi.getEmbeddingLevels(text.replace(/[\u{10000}-\u{10ffff}]/gu, standIn));
}

/** Breaks text in any mix of scripts into lines, and draws them. PDFKit alone knows one font and one direction. */
export class Typesetter {
  readonly #pdf: SpellingDocument;
  readonly #harfBuzz: HarfBuzz;
  readonly #found = new Map<string, Font | undefined>();
  readonly #widths = new Map<string, number>();

  constructor(pdf: SpellingDocument, harfBuzz: HarfBuzz) {
    this.#harfBuzz = harfBuzz;
    this.#pdf = pdf;
  }

  lines(text: string, style: Style, width: number): Line[] {
    const paragraphs = text
      .normalize("NFC")
      .replaceAll("\t", "    ")
      .split(/\r\n|[\n\v\f\r\u0085\u2028\u2029]/);
    return paragraphs.flatMap((source) => {
      const cjkFamily = cjkFamilyOf(source);
      const printable = source.replace(CLUSTER, (cluster) => this.#printable(cluster, style.weight, cjkFamily));
      return this.#wrap({ text: printable, style, cjkFamily, embedding: levelsOf(printable) }, width);
    });
  }

  /** A right-to-left line ends at the right of the box if `width` is given. */
  draw({ runs, rightToLeft, style }: Line, left: number, baseline: number, width?: number): void {
    let x = rightToLeft && width ? left + width - sum(runs, (run) => this.#widthOf(run, style)) : left;
    this.#pdf.fillColor(style.color);
    for (const run of runs) {
      const advance = this.#widthOf(run, style);
      this.#select(run, style);
      this.#pdf.spelling(SHAPED.test(run.text) ? run.text : undefined, () =>
        this.#pdf.text(run.text, x, baseline, { ...optionsOf(run), lineBreak: false, baseline: "alphabetic" }),
      );
      x += advance;
    }
  }

  #select({ font }: TextRun, { size }: Style): PDFKit.PDFDocument {
    // PDFKit accepts a font that is already parsed, though its types do not say so.
    return this.#pdf.font(font as unknown as Buffer, size);
  }

  #widthOf(run: TextRun, style: Style): number {
    const key = `${run.font.postscriptName} ${style.size} ${run.level} ${run.text}`;
    const width = this.#widths.get(key) ?? this.#select(run, style).widthOfString(run.text, optionsOf(run));
    this.#widths.set(key, width);
    return width;
  }

  #find(cluster: string, weight: Weight, cjkFamily: string): Font | undefined {
    const key = `${weight}${cjkFamily}${cluster}`;
    if (!this.#found.has(key))
      this.#found.set(key, findFont(this.#harfBuzz, cluster.replace(INVISIBLE, "") || " ", weight, cjkFamily));
    return this.#found.get(key);
  }

  /** A character that no font draws is printed as its code point, so that none is lost. */
  #printable(cluster: string, weight: Weight, cjkFamily: string): string {
    const drawn = (text: string): boolean => !/\p{Cc}/u.test(text) && this.#find(text, weight, cjkFamily) !== undefined;
    if (drawn(cluster)) return cluster;
    const substitute = (character: string): string => (/\p{Zs}/u.test(character) ? " " : codePointLabel(character));
    return [...cluster].map((character) => (drawn(character) ? character : substitute(character))).join("");
  }

  #runs({ text, style, cjkFamily, embedding }: Paragraph, start: number, end: number): TextRun[] {
    const runs: TextRun[] = [];
    const add = (written: string, offset: number): void => {
      const level = at(embedding.levels, offset);
      const mirrored = isRightToLeft(level) ? bidi.getMirroredCharacter(written) : null;
      const piece = mirrored && this.#find(mirrored, style.weight, cjkFamily) ? mirrored : written;
      const last = runs.at(-1);
      // Spaces and punctuation stay in their neighbour's font if it has them.
      const stays = last && !/\p{L}/u.test(piece) && covers(last.font, piece.replace(INVISIBLE, ""));
      const font = stays ? last.font : this.#find(piece, style.weight, cjkFamily);
      if (!font) for (const { 0: character, index } of piece.matchAll(/./gsu)) add(character, offset + index);
      else if (last?.font === font && last.level === level) last.text += piece;
      else runs.push({ start: offset, font, level, text: piece });
    };
    for (const { 0: cluster, index } of text.slice(start, end).matchAll(CLUSTER)) add(cluster, start + index);
    return runs;
  }

  #wrap(paragraph: Paragraph, width: number): Line[] {
    const { text, style } = paragraph;
    const measure = (start: number, end: number): number =>
      sum(this.#runs(paragraph, start, end), (run) => this.#widthOf(run, style));
    const lines: Line[] = [];
    let lineStart = 0;
    let used = 0;
    const place = (start: number, end: number, advance: number): void => {
      const inked = start + text.slice(start, end).trimEnd().length;
      if (start > lineStart && used + advance > width && used + measure(start, inked) > width) {
        lines.push(this.#line(paragraph, lineStart, start));
        lineStart = start;
        used = 0;
      }
      used += advance;
    };
    let start = 0;
    for (const end of breaksIn(text)) {
      const advance = end - start > LONGEST_WORD ? Number.POSITIVE_INFINITY : measure(start, end);
      if (advance <= width) place(start, end, advance);
      else {
        for (const { 0: cluster, index } of text.slice(start, end).matchAll(CLUSTER)) {
          const [from, to] = [start + index, start + index + cluster.length];
          place(from, to, measure(from, to));
        }
      }
      start = end;
    }
    return [...lines, this.#line(paragraph, lineStart, text.length)];
  }

  #line(paragraph: Paragraph, start: number, limit: number): Line {
    const { text, style, embedding } = paragraph;
    const end = start + text.slice(start, limit).trimEnd().length;
    const order = Array.from({ length: end - start }, (_, index) => start + index);
    for (const [from = 0, to = 0] of end > start ? bidi.getReorderSegments(text, embedding, start, end - 1) : []) {
      order.splice(from - start, to - from + 1, ...order.slice(from - start, to - start + 1).reverse());
    }
    const byStart = new Map(this.#runs(paragraph, start, end).map((run) => [run.start, run]));
    const runs = order.flatMap((offset) => byStart.get(offset) ?? []);
    return { runs, style, rightToLeft: isRightToLeft(embedding.paragraphs[0]?.level ?? 0) };
  }
}
