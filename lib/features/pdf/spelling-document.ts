import PDFDocument from "pdfkit";

/** A document that can tell a reader which text a run of glyphs stands for, so that copying and searching give that. */
export class SpellingDocument extends PDFDocument {
  #spelling: string | undefined;

  spelling(text: string | undefined, draw: () => void): void {
    this.#spelling = text;
    draw();
    this.#spelling = undefined;
  }

  /** The span must lie inside the text object: Poppler places it by the font and axes in force where it ends. */
  override addContent(operator: string): this {
    // PDFKit's constructor calls this before `#spelling` exists, but begins no text.
    const actual = operator === "BT" || operator === "ET" ? this.#spelling : undefined;
    if (actual && operator === "ET") this.endMarkedContent();
    super.addContent(operator);
    if (actual && operator === "BT") this.markContent("Span", { actual });
    return this;
  }
}
