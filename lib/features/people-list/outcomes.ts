import Papa from "papaparse";
import { hasEnded, type Request } from "../../forget/requests/request.ts";
import { at } from "../../kernel/common/collections.ts";
import type { ListRows } from "../register/list-rows.ts";
import type { RegisteredPerson } from "../register/outcomes.ts";
import { lastColumnOf, listTooLarge, type Sheet } from "./files/sheet.ts";
import type { ListFormat } from "./options.ts";

const HEADINGS = ["Outcome", "Same person as row", "Request status"];
const MAX_CELLS = 2_000_000;
/** In base64, this still fits in a Lambda's answer. */
const MAX_FILE_BYTES = 4 * 2 ** 20;
/** What makes a spreadsheet run a cell of a text file. */
const FORMULA = /^[=+\-@＝＋－＠]/;
const BYTE_ORDER_MARK = "\ufeff";

/** A blank cell is a hole. */
type TextGrid = (string | undefined)[][];

/** The cells to add, by row number. */
function additions(kept: ListRows, request: Request, people: readonly RegisteredPerson[]): Map<number, string[]> {
  const added = new Map<number, string[]>();
  for (const row of kept.skipped) added.set(row, ["skipped"]);
  for (const row of kept.hidden) added.set(row, ["skipped, hidden"]);
  if (kept.header !== undefined && !kept.hidden.includes(kept.header)) added.set(kept.header, HEADINGS);
  for (const [position, rows] of kept.people.entries()) {
    const { outcome, sameAs = position } = at(people, position);
    const words = outcome?.replace("-", " ") ?? (hasEnded(request) ? "not erased" : "not erased yet");
    const firstRow = at(at(kept.people, sameAs), 0);
    for (const row of rows) added.set(row, [words, row === firstRow ? "" : String(firstRow), request.status]);
  }
  return added;
}

/** Every cell keeps its row and column. */
function tableOf({ rows }: Sheet, added: ReadonlyMap<number, readonly string[]>): TextGrid {
  const width = rows.reduce((widest, row) => Math.max(widest, lastColumnOf(row)), 0);
  if (width * rows.length > MAX_CELLS) throw listTooLarge(`its rows span more than ${MAX_CELLS} cells`);
  const table: TextGrid = Array.from({ length: rows.at(-1)?.number ?? 0 }, () => []);
  for (const { number, cells } of rows) {
    const own = Array.from({ length: width }, (_, index) => cells.get(index + 1)?.text);
    table[number - 1] = [...own, ...HEADINGS.map((_, index) => added.get(number)?.[index] || undefined)];
  }
  return table;
}

function asCsv(table: TextGrid, delimiter = ","): Uint8Array {
  // Without the mark, Excel would not read it as UTF-8.
  return Buffer.from(`${BYTE_ORDER_MARK}${Papa.unparse(table, { delimiter, escapeFormulae: FORMULA })}\r\n`);
}

async function asXlsx(table: TextGrid, sheet: string | undefined): Promise<Uint8Array> {
  // Its other entry points compress in worker threads, which fail once the code is bundled for Lambda.
  const { default: writeXlsx } = await import("write-excel-file/node");
  // The text format keeps a cell from becoming a formula or a number when it is edited.
  const cells = table.map((row) => row.map((value) => (value ? { value, type: String, format: "@" } : null)));
  const name = sheet && /^[^[\]/\\:*?]{1,31}$/.test(sheet) ? sheet : "Outcomes";
  return writeXlsx(cells, { sheet: name }).toBuffer();
}

/** The filed sheet as it is displayed, with each row's outcome after its last column. */
export async function withOutcomes(
  sheet: Sheet,
  kept: ListRows,
  { request, people }: { readonly request: Request; readonly people: readonly RegisteredPerson[] },
  format: ListFormat = sheet.delimiter ? "csv" : "xlsx",
): Promise<{ format: ListFormat; bytes: Uint8Array }> {
  const table = tableOf(sheet, additions(kept, request, people));
  const bytes = format === "csv" ? asCsv(table, sheet.delimiter) : await asXlsx(table, sheet.name);
  if (bytes.length > MAX_FILE_BYTES)
    throw listTooLarge(`as ${format} with outcomes it is over ${MAX_FILE_BYTES} bytes`);
  return { format, bytes };
}
