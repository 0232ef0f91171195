import { invalid } from "../../kernel/errors/errors.ts";

/** No list has more rows with something in them. */
export const MAX_NAMED_ROWS = 50_000;

/** Reads `2,7-9` as 2, 7, 8 and 9. */
export function parseRows(text: string): number[] {
  const rows: number[] = [];
  for (const part of text.split(",")) {
    const [, first = "0", last = first] = /^\s*(\d{1,7})\s*(?:[-–]\s*(\d{1,7})\s*)?$/.exec(part) ?? [];
    const count = Number(last) - Number(first) + 1;
    if (Number(first) < 1 || count < 1 || rows.length + count > MAX_NAMED_ROWS) {
      throw invalid("invalid_rows", `"${text}" is not a list of up to ${MAX_NAMED_ROWS} row numbers, such as 2,7-9.`);
    }
    for (let row = Number(first); row <= Number(last); row++) rows.push(row);
  }
  return rows;
}

/** Writes ascending numbers as `parseRows` reads them. */
export function formatRows(rows: readonly number[]): string {
  const parts = rows.map((row, index) => {
    if (rows[index - 1] !== row - 1) return index === 0 ? `${row}` : `,${row}`;
    return rows[index + 1] === row + 1 ? "" : `-${row}`;
  });
  return parts.join("");
}

export const rowsInWords = (rows: readonly number[]): string =>
  `${rows.length === 1 ? "row" : "rows"} ${formatRows(rows)}`;
