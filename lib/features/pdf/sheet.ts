import { buffer } from "node:stream/consumers";
import type { HarfBuzz } from "./shaper.ts";
import { SpellingDocument } from "./spelling-document.ts";
import { type Line, type Style, Typesetter } from "./typesetter.ts";

const A4 = { width: 595.28, height: 841.89 };
const BOTTOM = A4.height - 72;
export const MARGIN = 60;
export const TEXT_WIDTH = A4.width - 2 * MARGIN;

const INK = "#1b1f24";
const GREY = "#59616b";
export const STYLES = {
  title: { size: 20, weight: 600, color: INK },
  heading: { size: 13, weight: 600, color: INK },
  name: { size: 11, weight: 600, color: INK },
  body: { size: 10.5, weight: 400, color: INK },
  signature: { size: 18, weight: 400, color: "#1c3a7a" },
  value: { size: 8.5, weight: 400, color: INK },
  label: { size: 8.5, weight: 400, color: GREY },
  alert: { size: 13, weight: 600, color: "#a3201a" },
} as const satisfies Record<string, Style>;

/** Tall enough for stacked Thai and Indic marks. */
const leadingOf = ({ size }: Style): number => size * 1.55;

export interface PrintedCell {
  readonly text: string;
  readonly style: Style;
  readonly width: number;
}

/** Pages that fill from top to bottom. */
export class PageFlow {
  readonly pdf: SpellingDocument;
  readonly #typesetter: Typesetter;
  y = MARGIN;

  constructor(info: PDFKit.DocumentInfo, harfBuzz: HarfBuzz) {
    // With no default font, PDFKit reads none of its own files, which a bundle would lack.
    this.pdf = new SpellingDocument({
      size: [A4.width, A4.height],
      margin: 0,
      font: "",
      bufferPages: true,
      pdfVersion: "1.7",
      info,
    });
    this.#typesetter = new Typesetter(this.pdf, harfBuzz);
  }

  /** Starts a new page unless this much room is left. */
  reserve(height: number): void {
    if (this.y + height <= BOTTOM) return;
    this.pdf.addPage();
    this.y = MARGIN;
  }

  paragraph(text: string, style: Style): void {
    for (const line of this.#typesetter.lines(text, style, TEXT_WIDTH)) {
      this.reserve(leadingOf(style));
      this.#draw(line, MARGIN, TEXT_WIDTH);
      this.y += leadingOf(style);
    }
  }

  /** Cells side by side. A row stays on one page if it is short, and otherwise flows on. */
  row(cells: readonly PrintedCell[]): void {
    const columns = cells.map(({ text, style, width }) => ({
      width,
      lines: this.#typesetter.lines(text, style, width - 8),
    }));
    const leading = Math.max(...cells.map(({ style }) => leadingOf(style)));
    const depth = Math.max(...columns.map(({ lines }) => lines.length));
    this.reserve(Math.min(depth, 6) * leading);
    for (let index = 0; index < depth; index++) {
      this.reserve(leading);
      let x = MARGIN;
      for (const { width, lines } of columns) {
        const line = lines[index];
        if (line) this.#draw(line, x);
        x += width;
      }
      this.y += leading;
    }
  }

  /** `following` is the height of what must share the heading's page. */
  heading(text: string, following = 60): void {
    this.y += 20;
    this.reserve(leadingOf(STYLES.heading) + following);
    this.paragraph(text, STYLES.heading);
    this.rule();
  }

  rule(): void {
    this.pdf
      .moveTo(MARGIN, this.y + 4)
      .lineTo(MARGIN + TEXT_WIDTH, this.y + 4)
      .lineWidth(0.5)
      .stroke("#cfd4da");
    this.y += 8;
  }

  finish(footer: string, style: Style): Promise<Buffer> {
    const { count } = this.pdf.bufferedPageRange();
    for (let page = 0; page < count; page++) {
      this.pdf.switchToPage(page);
      this.y = BOTTOM + 16;
      this.rule();
      for (const line of this.#typesetter.lines(`${footer}  ·  Page ${page + 1} of ${count}`, style, TEXT_WIDTH)) {
        this.#draw(line, MARGIN);
        this.y += leadingOf(style);
      }
    }
    this.pdf.end();
    return buffer(this.pdf);
  }

  #draw(line: Line, x: number, width?: number): void {
    this.#typesetter.draw(line, x, this.y + line.style.size * 1.1, width);
  }
}
