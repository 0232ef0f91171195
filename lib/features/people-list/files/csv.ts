import Papa from "papaparse";
import { at, sum } from "../../../kernel/common/collections.ts";
import { type ForgetgateError, invalid } from "../../../kernel/errors/errors.ts";
import { trimmed } from "../../../store/identifiers/identifier.ts";
import { hasDigit, isAddress } from "./looks.ts";
import { addRow, LAST_COLUMN, listTooLarge, type Sheet, type SheetCell, type SheetRow, textsOf } from "./sheet.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** How exporters keep a spreadsheet from dropping zeros. It displays what is between the quotes. */
const TEXT_FORMULA = /^="([^"]*)"$/;
/** An id from a sign-in provider, such as `auth0|5f7c8e`. */
const PROVIDER_ID = /^[a-z][\w-]*\|[^\s|]+$/;

interface CsvReading {
  readonly delimiter: string;
  readonly rows: SheetRow[];
  readonly badQuoteRow: number | undefined;
}

function unreadable(encoding: string, cause?: unknown): ForgetgateError {
  return invalid("unreadable_list", `The file is neither an xlsx workbook nor text in the encoding ${encoding}.`, {
    cause,
    next: 'Save it as CSV UTF-8 or xlsx, or give --encoding: windows-1252 for Excel\'s CSV, utf-16le for "Unicode text".',
  });
}

function decode(bytes: Uint8Array, encoding: string): string {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Unless it streams, Node 20 reads windows-1252 as Latin-1, and so loses letters such as š and œ.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (cause) {
    throw unreadable(encoding, cause);
  }
}

function cellsOf(fields: readonly string[]): Map<number, SheetCell> {
  if (fields.length > LAST_COLUMN) throw listTooLarge(`it has more than ${LAST_COLUMN} columns`);
  const cells = new Map<number, SheetCell>();
  for (const [index, field] of fields.entries()) {
    const text = trimmed(trimmed(field).replace(TEXT_FORMULA, "$1"));
    if (text !== "") cells.set(index + 1, { text });
  }
  return cells;
}

function parse(text: string, delimiter: string): CsvReading {
  const rows: SheetRow[] = [];
  let number = 0;
  let badQuoteRow: number | undefined;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    step({ data, errors }) {
      addRow(rows, { number: ++number, cells: cellsOf(data) });
      if (errors.length > 0) badQuoteRow ??= number;
    },
  });
  return { delimiter, rows, badQuoteRow };
}

/** A title or a single column misleads a guess from the first lines, so each delimiter is tried on the whole. */
function bestReading(text: string): CsvReading {
  const isProviderId = (line: string): boolean =>
    PROVIDER_ID.test(line.trim()) && hasDigit(line) && !line.includes("@");
  const occurs = (delimiter: string): boolean =>
    text.includes(delimiter) &&
    (delimiter !== "|" || text.split("\n").some((line) => line.includes("|") && !isProviderId(line)));
  const candidates = DELIMITERS.filter(occurs);
  if (candidates.length < 2) return parse(text, candidates[0] ?? ",");
  const scored = candidates.map((delimiter) => {
    const reading = parse(text, delimiter);
    const addresses = sum(reading.rows, (row) => textsOf(row).filter(isAddress).length);
    const splitRows = reading.rows.filter(({ cells }) => cells.size > 1 || !cells.has(1)).length;
    return { reading, addresses, splitRows };
  });
  scored.sort((a, b) => b.addresses - a.addresses || b.splitRows - a.splitRows);
  return at(scored, 0).reading;
}

export function readCsv(bytes: Uint8Array, encoding = "utf-8"): Sheet {
  const text = decode(bytes, encoding).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw unreadable(encoding);
  const { rows, delimiter, badQuoteRow } = bestReading(text);
  // An unclosed quote swallows the rows after it, so this row cannot be skipped.
  if (badQuoteRow) throw invalid("bad_rows", `Row ${badQuoteRow} has a misplaced or unclosed quote.`);
  return { rows, delimiter, hiddenColumns: [], merged: [] };
}
