import { type ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import { type Column, findColumn } from "./column.ts";
import { isPlainHeader, looksLikeIdentifier } from "./files/looks.ts";
import { columnLetters, type Sheet, textAt, textsOf } from "./files/sheet.ts";
import { hiddenPeople, isHiddenColumn } from "./hidden.ts";
import type { ListOptions } from "./options.ts";

export interface Place {
  readonly sheet: Sheet;
  readonly column: Column;
}

const nameOf = ({ name, hidden }: Sheet): string => `"${name}"${hidden ? " (hidden)" : ""}`;

function candidates(sheets: readonly Sheet[], { sheet: wanted, hidden }: ListOptions): readonly Sheet[] {
  if (wanted === undefined) return sheets.filter((sheet) => !(sheet.hidden && hidden === "skip"));
  const key = (name: string | undefined): string | undefined => name?.trim().normalize("NFC").toLowerCase();
  const named = sheets.filter(({ name }) => key(name) === key(wanted));
  if (named.length > 0) return named;
  const others = sheets[0]?.name === undefined ? "" : ` It has ${sheets.map(nameOf).join(", ")}.`;
  throw invalid("unknown_sheet", `The file has no sheet named "${wanted}".${others}`);
}

/**
 * Whether another sheet might list people too. One of plain words does not, unless the list's own people are plain
 * words.
 */
function couldNamePeople({ rows }: Sheet, { sheet, column }: Place): boolean {
  const own = sheet.rows.filter(({ number }) => number > (column.header?.number ?? 0));
  const distinctive = own.filter((row) => /[@\p{N}]/u.test(textAt(row, column.number)));
  if (distinctive.length * 2 <= own.length) return rows.length > 0;
  const hasTable = rows.slice(0, -1).some((row) => textsOf(row).some(isPlainHeader));
  return hasTable || rows.some(({ cells }) => [...cells.values()].some(looksLikeIdentifier));
}

function noColumn({ column, hidden }: ListOptions): ForgetgateError {
  const lacks = column ? `no column "${column}"` : "no email addresses";
  return invalid("no_column", `The list has ${lacks}${hidden === "skip" ? " in what it displays" : ""}.`, {
    next: "For other identifiers, give --column with its header, letter or number.",
  });
}

function firstPlace(sheets: readonly Sheet[], options: ListOptions): Place {
  for (const sheet of sheets) {
    const column = findColumn(sheet, options);
    if (column) return { sheet, column };
  }
  throw noColumn(options);
}

/** The one sheet and column to read. Another sheet is passed over only if it was ruled out, or cannot name anyone. */
export function locate(all: readonly Sheet[], options: ListOptions): Place {
  if (all.every(({ rows }) => rows.length === 0)) throw invalid("empty_list", "The file is empty.");
  const sheets = candidates(all, options);
  const place = firstPlace(sheets, options);
  const { sheet, column } = place;
  const withPeople = sheets.filter((other) => other === sheet || couldNamePeople(other, place));
  if (withPeople.length > 1) {
    const orSkip = withPeople.some(({ hidden }) => hidden) ? ", or leave hidden ones out with --hidden skip" : "";
    throw invalid("ambiguous_sheet", `The sheets ${withPeople.map(nameOf).join(" and ")} could each name people.`, {
      next: `A request takes one sheet. Name it with --sheet${orSkip}.`,
    });
  }
  if (options.hidden === "include") return place;
  if (sheet.hidden && options.sheet === undefined) throw hiddenPeople(`The sheet "${sheet.name}" is hidden.`);
  if (!isHiddenColumn(sheet, column.number)) return place;
  if (options.hidden === "skip") throw noColumn(options);
  throw hiddenPeople(`Column ${columnLetters(column.number)} is hidden.`);
}
