import { type ForgetgateError, invalid } from "../../../kernel/errors/errors.ts";

/** A table as a spreadsheet displays it. It holds only the rows and cells that have something in them. */
export interface Sheet {
  readonly name?: string | undefined;
  readonly hidden?: boolean | undefined;
  /** In order. */
  readonly rows: readonly SheetRow[];
  readonly hiddenColumns: readonly SheetSpan[];
  /** Areas that display their first cell alone. */
  readonly merged: readonly { readonly rows: SheetSpan; readonly columns: SheetSpan }[];
  /** Of a text file. */
  readonly delimiter?: string | undefined;
}

export interface SheetRow {
  /** Rows and columns count from 1. */
  readonly number: number;
  readonly cells: ReadonlyMap<number, SheetCell>;
  readonly hidden?: boolean | undefined;
}

export interface SheetCell {
  /** Trimmed, and never empty. */
  readonly text: string;
  /** Why the text may not be the identifier that was meant, in words that follow the row's number. */
  readonly doubt?: string | undefined;
  readonly isDate?: boolean | undefined;
}

/** Both ends are included. */
export interface SheetSpan {
  readonly first: number;
  readonly last: number;
}

const MAX_LIST_BYTES = 2 * 2 ** 20;
const MAX_FILLED_ROWS = 50_000;
/** Where a spreadsheet's grid ends. */
const LAST_ROW = 1_048_576;
export const LAST_COLUMN = 16_384;

export const spans = ({ first, last }: SheetSpan, position: number): boolean => first <= position && position <= last;

export const textAt = (row: SheetRow | undefined, column: number): string => row?.cells.get(column)?.text ?? "";

export const textsOf = ({ cells }: SheetRow): string[] => Array.from(cells.values(), ({ text }) => text);

export const lastColumnOf = ({ cells }: SheetRow): number => Math.max(...cells.keys());

export function columnNumber(letters: string): number {
  return [...letters.toUpperCase()].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
}

export function columnLetters(number: number): string {
  return number < 1 ? "" : columnLetters(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26));
}

export function listTooLarge(what: string): ForgetgateError {
  return invalid("list_too_large", `The list is too large: ${what}.`, {
    next: "Split it, or remove what is not needed.",
  });
}

export function checkListSize(bytes: number): void {
  if (bytes > MAX_LIST_BYTES) throw listTooLarge(`the file is over ${MAX_LIST_BYTES} bytes`);
}

/** Keeps a row unless it is blank, and stops a reader at the first row too many. */
export function addRow(rows: SheetRow[], row: SheetRow): void {
  if (row.number > LAST_ROW) throw listTooLarge(`it has more than ${LAST_ROW} rows, counting blank ones`);
  if (row.cells.size > 0 && rows.push(row) > MAX_FILLED_ROWS) {
    throw listTooLarge(`it has more than ${MAX_FILLED_ROWS} rows`);
  }
}
