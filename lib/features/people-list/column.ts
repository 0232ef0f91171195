import { at } from "../../kernel/common/collections.ts";
import { type ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import {
  folded,
  hasDigit,
  isAddress,
  isPlaceholder,
  isPlainHeader,
  looksLikeIdentifier,
  mayBeHeader,
} from "./files/looks.ts";
import { columnLetters, columnNumber, type Sheet, type SheetCell, type SheetRow, textAt } from "./files/sheet.ts";
import { isHiddenColumn } from "./hidden.ts";
import type { ListOptions } from "./options.ts";

/** Where the people are in a sheet. */
export interface Column {
  readonly number: number;
  readonly header: SheetRow | undefined;
}

const COLUMNS_NAMED = 10;
const MAX_TITLE_ROWS = 100;

function ambiguous(message: string): ForgetgateError {
  return invalid("ambiguous_column", message, { next: "Name one with --column, by its header, letter or number." });
}

/** A row is a header only if its words say so. Any other first row is judged like the rest, and so is never dropped. */
function headerOf({ rows }: Sheet, column: number): SheetRow | undefined {
  const firstAddress = rows.findIndex((row) => isAddress(textAt(row, column)));
  const firstId = rows.findIndex((row) => hasDigit(textAt(row, column)) && isPersonLike(row, column));
  const end = firstAddress >= 0 ? firstAddress : firstId;
  // Among user names, only the plainest word in the first row is a header.
  if (end < 0) return rows.slice(0, 1).find((row) => isPlainHeader(textAt(row, column)));
  const above = rows.slice(0, Math.min(end, MAX_TITLE_ROWS)).filter((row) => row.cells.has(column));
  // A word such as "customer" heads its column only if it is not also a value there.
  const headsColumn = ([number, { text }]: [number, SheetCell]): boolean =>
    isPlainHeader(text) && !rows.slice(end, end + MAX_TITLE_ROWS).some((other) => textAt(other, number) === text);
  const isBesideHeader = (row: SheetRow): boolean =>
    !isPlaceholder(textAt(row, column)) && !isPersonLike(row, column) && [...row.cells].some(headsColumn);
  const likely = above.filter((row) => mayBeHeader(textAt(row, column)) || isBesideHeader(row));
  const width = rows[end]?.cells.size ?? 0;
  const isPlain = (row: SheetRow | undefined): boolean => isPlainHeader(textAt(row, column));
  return (
    // A title such as "Customers" can be as plain as the header under it.
    above.find((row, index) => isPlain(row) && !isPlain(above[index + 1])) ??
    likely.find(({ cells }) => cells.size >= width) ??
    likely.at(-1)
  );
}

function isPersonLike({ cells }: SheetRow, column: number): boolean {
  const cell = cells.get(column);
  return cell !== undefined && looksLikeIdentifier(cell);
}

function byHeader({ rows }: Sheet, name: string): Column | undefined {
  const wanted = folded(name);
  for (const header of rows) {
    const matches = [...header.cells].filter(([, { text }]) => folded(text) === wanted).map(([number]) => number);
    if (matches.length === 1) return { number: at(matches, 0), header };
    if (matches.length > 1)
      throw ambiguous(`Columns ${matches.map(columnLetters).join(" and ")} are headed "${name}".`);
  }
  return undefined;
}

function byPosition(sheet: Sheet, number: number): Column | undefined {
  return sheet.rows.some(({ cells }) => cells.has(number)) ? { number, header: headerOf(sheet, number) } : undefined;
}

function byName(sheet: Sheet, name: string): Column | undefined {
  if (/^[1-9]\d*$/.test(name)) return byPosition(sheet, Number(name));
  const lettered = /^[A-Z]{1,3}$/i.test(name) ? byPosition(sheet, columnNumber(name)) : undefined;
  const headed = byHeader(sheet, name);
  if (!lettered || !headed?.header) return lettered ?? headed;
  // Further down, a cell that reads "B" is a value, such as an initial.
  if (headed.header.number > (lettered.header ?? at(sheet.rows, 0)).number) return lettered;
  if (lettered.number === headed.number) return headed;
  throw ambiguous(`"${name}" is the letter of column ${lettered.number}, and the header of column ${headed.number}.`);
}

function byAddresses(sheet: Sheet, { hidden, skipRows }: ListOptions): Column | undefined {
  const skipped = new Set(skipRows);
  const firstRows = new Map<number, number>();
  for (const row of sheet.rows) {
    if (skipped.has(row.number) || (row.hidden && hidden === "skip")) continue;
    for (const [number, { text }] of row.cells) {
      if (!firstRows.has(number) && isAddress(text)) firstRows.set(number, row.number);
    }
  }
  const found = [...firstRows.keys()].filter((number) => hidden !== "skip" || !isHiddenColumn(sheet, number));
  if (found.length < 2) return found[0] === undefined ? undefined : byPosition(sheet, found[0]);
  const described = found.slice(0, COLUMNS_NAMED).map((number) => {
    const header = textAt(headerOf(sheet, number), number);
    const facts = [header && `"${header}"`, isHiddenColumn(sheet, number) && "hidden"].filter(Boolean);
    return `column ${columnLetters(number)} (${[...facts, `from row ${firstRows.get(number)}`].join(", ")})`;
  });
  throw ambiguous(`There are email addresses in ${described.join(" and in ")}.`);
}

/** The column that was asked for, or else the only one with email addresses. */
export function findColumn(sheet: Sheet, options: ListOptions): Column | undefined {
  return options.column === undefined ? byAddresses(sheet, options) : byName(sheet, options.column.trim());
}
