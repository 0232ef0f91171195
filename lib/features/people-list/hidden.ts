import { type ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import { type Sheet, type SheetRow, spans } from "./files/sheet.ts";

export function hiddenPeople(what: string): ForgetgateError {
  return invalid("hidden_people", `${what} It is not clear whether the people there are to be erased.`, {
    next: "Give --hidden skip to erase only the people who are displayed, or --hidden include to erase these too.",
  });
}

export const isHiddenColumn = ({ hiddenColumns }: Sheet, column: number): boolean =>
  hiddenColumns.some((span) => spans(span, column));

/** The rows that are hidden or filtered out, or whose cell in this column lies under a merged one. */
export function hiddenRows({ rows, merged }: Sheet, column: number): Set<SheetRow> {
  const covers = merged
    .filter(({ columns }) => spans(columns, column))
    .map(({ rows, columns }) => ({ first: rows.first + (columns.first === column ? 1 : 0), last: rows.last }))
    .sort((a, b) => b.first - a.first);
  const hidden = new Set<SheetRow>();
  let coveredThrough = 0;
  for (const row of rows) {
    while ((covers.at(-1)?.first ?? Infinity) <= row.number) {
      coveredThrough = Math.max(coveredThrough, covers.pop()?.last ?? 0);
    }
    if (row.hidden || (row.number <= coveredThrough && row.cells.has(column))) hidden.add(row);
  }
  return hidden;
}
