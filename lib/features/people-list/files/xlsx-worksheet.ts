import {
  addRow,
  columnNumber,
  LAST_COLUMN,
  type Sheet,
  type SheetCell,
  type SheetRow,
  type SheetSpan,
} from "./sheet.ts";
import type { StoredCell } from "./xlsx-display.ts";
import { type Attributes, isTrue, type Parts, type XmlHooks } from "./xlsx-parts.ts";

const POSITION = /^\$?([A-Za-z]{1,3})\$?(\d+)$/;
/** How a workbook writes a character that XML cannot hold. */
const ESCAPE = /_x([\dA-Fa-f]{4})_/g;

/** Gathers a string from its runs, without the reading aids that Japanese text carries. */
class StringRuns {
  #text: string | undefined;
  #inText = false;
  #inReadingAid = false;

  open(name: string): void {
    if (name === "rPh") this.#inReadingAid = true;
    this.#inText = (name === "t" || name === "v") && !this.#inReadingAid;
    if (this.#inText) this.#text ??= "";
  }

  close(name: string): void {
    if (name === "rPh") this.#inReadingAid = false;
    this.#inText = false;
  }

  add(text: string): void {
    if (this.#inText) this.#text += text;
  }

  take(): string | undefined {
    const text = this.#text;
    this.#text = undefined;
    return text?.replace(ESCAPE, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  }
}

export function readSharedStrings(parts: Parts, path: string): string[] {
  const strings: string[] = [];
  const runs = new StringRuns();
  parts.read(path, {
    open: (name) => runs.open(name),
    text: (text) => runs.add(text),
    close(name) {
      runs.close(name);
      if (name === "si") strings.push(runs.take() ?? "");
    },
  });
  return strings;
}

function positionOf(reference: string): { row: number; column: number } {
  const [, letters, digits] = POSITION.exec(reference) ?? [];
  if (letters === undefined) throw new Error("A cell has no valid position.");
  return { row: Number(digits), column: columnNumber(letters) };
}

function areaOf(reference: string): Sheet["merged"][number] {
  const [start = "", end = start] = reference.split(":");
  const [first, last] = [positionOf(start), positionOf(end)];
  return { rows: { first: first.row, last: last.row }, columns: { first: first.column, last: last.column } };
}

/** A filter or a closed group sets `hidden`. Dragging a row or column shut may only take its size away. */
const isHidden = (attribute: Attributes, size: string): boolean =>
  isTrue(attribute("hidden")) || Number.parseFloat(attribute(size) ?? "") === 0;

/** Takes a worksheet's XML as it streams by, and keeps only the cells that hold something. */
export class WorksheetReader implements XmlHooks {
  readonly rows: SheetRow[] = [];
  readonly hiddenColumns: SheetSpan[] = [];
  readonly merged: Sheet["merged"][number][] = [];
  readonly #display: (cell: StoredCell) => SheetCell | undefined;
  readonly #runs = new StringRuns();
  #row = { number: 0, cells: new Map<number, SheetCell>(), hidden: false };
  #column = 0;
  #cell: { type: string; style: number; formula: string | undefined } | undefined;
  #inData = false;
  #inFormula = false;

  constructor(display: (cell: StoredCell) => SheetCell | undefined) {
    this.#display = display;
  }

  open(name: string, attribute: Attributes): void {
    if (this.#cell) {
      this.#runs.open(name);
      this.#inFormula = name === "f";
      if (this.#inFormula) this.#cell.formula = "";
    } else if (this.#inData) {
      if (name === "row") this.#openRow(attribute);
      if (name === "c") this.#openCell(attribute);
    } else if (name === "sheetData") {
      this.#inData = true;
    } else if (name === "mergeCell") {
      this.merged.push(areaOf(attribute("ref") ?? ""));
    } else if (name === "col" && isHidden(attribute, "width")) {
      this.hiddenColumns.push({ first: Number(attribute("min")), last: Number(attribute("max")) });
    }
  }

  text(text: string): void {
    if (this.#cell && this.#inFormula) this.#cell.formula += text;
    else this.#runs.add(text);
  }

  close(name: string): void {
    this.#runs.close(name);
    this.#inFormula = false;
    if (name === "c" && this.#cell) {
      const { type, style, formula } = this.#cell;
      const cell = this.#display({ type, style, formula, value: this.#runs.take() });
      if (cell) this.#row.cells.set(this.#column, cell);
      this.#cell = undefined;
    }
    if (name === "row" && this.#inData) addRow(this.rows, this.#row);
    if (name === "sheetData") this.#inData = false;
  }

  #openRow(attribute: Attributes): void {
    const before = this.#row;
    const number = Number(attribute("r") ?? before.number + 1);
    if (!Number.isInteger(number) || number <= before.number) throw new Error("The rows are out of order.");
    const cells = before.cells.size > 0 ? new Map<number, SheetCell>() : before.cells;
    this.#row = { number, cells, hidden: isHidden(attribute, "ht") };
    this.#column = 0;
  }

  #openCell(attribute: Attributes): void {
    const reference = attribute("r");
    const position = reference === undefined ? undefined : positionOf(reference);
    // A row need not state its number if its cells do.
    if (position && this.#column === 0) this.#row.number = Math.max(position.row, this.#row.number);
    const column = position?.column ?? this.#column + 1;
    if (column > LAST_COLUMN || this.#row.cells.has(column)) throw new Error("A cell is out of place.");
    this.#column = column;
    this.#cell = { type: attribute("t") ?? "n", style: Number(attribute("s") ?? 0), formula: undefined };
  }
}
