import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { type ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import { formerSpellings, MAX_PEOPLE, normalizeIdentifier } from "../../store/identifiers/identifier.ts";
import type { Column } from "./column.ts";
import { openList } from "./files/open.ts";
import { listTooLarge, type Sheet, type SheetRow, textAt, textsOf } from "./files/sheet.ts";
import { hiddenPeople, hiddenRows } from "./hidden.ts";
import { type RowFault, RowJudge } from "./judge.ts";
import { locate, type Place } from "./locate.ts";
import type { ListOptions } from "./options.ts";
import { formatRows, rowsInWords } from "./row-numbers.ts";
import type * as schemas from "./schemas.ts";

const ROWS_QUOTED = 20;
const SHOWN_CHARACTERS = 80;

/** Each row that is not blank is in exactly one of `people`, `duplicates`, `headings`, `skipped` and `hidden`. */
export type PeopleList = Inferred<typeof schemas.peopleList>;

export interface ListReading {
  readonly list: PeopleList;
  readonly sheets: readonly Sheet[];
  readonly place: Place;
  /** For each of the list's people, all the rows that name them. */
  readonly rowsOfPeople: number[][];
}

const numbersOf = (rows: readonly SheetRow[]): number[] => rows.map(({ number }) => number);
const shown = (texts: readonly string[]): string => texts.join(" | ").slice(0, SHOWN_CHARACTERS);

function checkNamedRows({ rows }: Sheet, skip: ReadonlySet<number>, take: ReadonlySet<number>): void {
  const last = rows.at(-1)?.number ?? 0;
  for (const row of [...skip, ...take]) {
    if (row > last) throw invalid("invalid_rows", `The list has no row ${row}: it ends with row ${last}.`);
    if (skip.has(row) && take.has(row)) throw invalid("invalid_rows", `Row ${row} cannot be both skipped and taken.`);
  }
}

function badRows(
  faults: readonly (RowFault & { row: SheetRow })[],
  { number: column, header }: Column,
): ForgetgateError {
  const rows = faults.map(({ row }) => row.number);
  const quoted = faults.slice(0, ROWS_QUOTED).map(({ row, why }) => {
    const texts = row.cells.has(column) ? [textAt(row, column)] : textsOf(row);
    return `Row ${row.number} ("${shown(texts)}") ${why}.`;
  });
  if (rows.length > ROWS_QUOTED) quoted.push(`There are more, in ${rowsInWords(rows.slice(ROWS_QUOTED))}.`);
  const orTake = faults.some(({ isDoubt }) => isDoubt)
    ? " If a row names a person as it is, give it in --take-rows."
    : "";
  const orHeader = header ? "" : " If a row is the header, give its text in --column.";
  return invalid("bad_rows", quoted.join(" "), {
    next: `Nobody was erased. Correct those rows, or leave them out with --skip-rows ${formatRows(rows)}.${orTake}${orHeader}`,
  });
}

/** Sorts the rows, and refuses the list if that leaves any in doubt. */
function sortRows(place: Place, options: ListOptions): Record<"named" | "headings" | "skipped" | "hidden", SheetRow[]> {
  const { sheet, column } = place;
  const [skip, take] = [new Set(options.skipRows), new Set(options.takeRows)];
  checkNamedRows(sheet, skip, take);
  const unseen = options.hidden === "include" ? new Set<SheetRow>() : hiddenRows(sheet, column.number);
  const isHidden = (row: SheetRow): boolean => unseen.has(row) && !take.has(row.number) && row !== column.header;
  const wanted = sheet.rows.filter(({ number }) => !skip.has(number));
  const rows = wanted.filter((row) => !isHidden(row));
  const hidden = wanted.filter(isHidden);
  if (hidden.length > 0 && options.hidden === undefined) {
    throw hiddenPeople(`The sheet hides or filters out ${rowsInWords(numbersOf(hidden))}.`);
  }

  const judge = new RowJudge(place, rows, options.column === undefined);
  const byHeading = groupBy(rows, (row) => !take.has(row.number) && judge.isHeading(row));
  const named = byHeading.get(false) ?? [];
  const faults = named.flatMap((row, index) => {
    const fault = judge.faultOf(row, index === 0);
    return !fault || (fault.isDoubt && take.has(row.number)) ? [] : { ...fault, row };
  });
  if (faults.length > 0) throw badRows(faults, column);
  const skipped = sheet.rows.filter(({ number }) => skip.has(number));
  return { named, headings: byHeading.get(true) ?? [], skipped, hidden };
}

/** Of one identifier's spellings, the later ones that lead to data which the earlier ones would miss. */
function furtherSpellings(spellings: readonly string[]): string[] {
  if (spellings.length === 1) return [];
  const covered = new Set<string>();
  return spellings.filter((spelling, index) => {
    const before = covered.size;
    for (const former of formerSpellings(spelling)) covered.add(former);
    return index > 0 && covered.size > before;
  });
}

/** The people in a CSV file or an xlsx workbook. Any doubt is an error that names the rows, columns or sheets. */
export async function readList(bytes: Uint8Array, options: ListOptions = {}): Promise<ListReading> {
  const sheets = await openList(bytes, options.encoding);
  const place = locate(sheets, options);
  const { named, headings, skipped, hidden } = sortRows(place, options);
  const typed = (row: SheetRow): string => textAt(row, place.column.number);
  const groups = [...groupBy(named, (row) => normalizeIdentifier(typed(row))).values()];
  if (groups.length === 0) throw invalid("empty_list", "The list has only headings, and rows that are left out.");
  const people = groups.map((rows) => ({ identifier: typed(at(rows, 0)), row: at(rows, 0).number }));
  const subjects = [
    ...people.map(({ identifier }) => identifier),
    ...groups.flatMap((rows) => furtherSpellings(rows.map(typed))),
  ];
  if (subjects.length > MAX_PEOPLE) {
    throw listTooLarge(`it names ${subjects.length} people, and the most is ${MAX_PEOPLE}`);
  }
  const list: PeopleList = {
    people,
    subjects,
    sheet: place.sheet.name,
    column: place.column.number,
    headings: headings.map((row) => ({ row: row.number, text: shown(textsOf(row)) })),
    duplicates: groups.flatMap((rows) => numbersOf(rows.slice(1))).sort((a, b) => a - b),
    skipped: numbersOf(skipped),
    hidden: numbersOf(hidden),
    otherSheets: sheets.flatMap((sheet) => (sheet !== place.sheet && sheet.rows.length > 0 && sheet.name) || []),
  };
  return { list, sheets, place, rowsOfPeople: groups.map(numbersOf) };
}
