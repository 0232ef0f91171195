import { createHash } from "node:crypto";
import { sha256 } from "../../kernel/common/digest.ts";
import { ignoring, invalid } from "../../kernel/errors/errors.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import type { ListRows } from "../register/list-rows.ts";
import { openList } from "./files/open.ts";
import type { Sheet } from "./files/sheet.ts";
import type { ListReading } from "./read.ts";

const fileHandle = (handles: Handles, bytes: Uint8Array): Handle => handles("list-file", sha256(bytes));

function cellsHandle(handles: Handles, { rows }: Sheet): Handle {
  const hash = createHash("sha256");
  for (const { number, cells } of rows) {
    hash.update(JSON.stringify([number, Array.from(cells, ([column, { text }]) => [column, text])]));
  }
  return handles("list-cells", hash.digest("hex"));
}

export function rowsToKeep(handles: Handles, bytes: Uint8Array, reading: ListReading, encoding?: string): ListRows {
  const { list, sheets, place, rowsOfPeople } = reading;
  return {
    file: fileHandle(handles, bytes),
    cells: cellsHandle(handles, place.sheet),
    sheet: sheets.indexOf(place.sheet),
    encoding: place.sheet.delimiter && new TextDecoder(encoding).encoding,
    header: place.column.header?.number,
    people: rowsOfPeople,
    skipped: list.skipped,
    hidden: list.hidden,
  };
}

/**
 * Finds the sheet that was filed in a file that is supplied again. Any other is refused: the row numbers would not fit
 * it.
 */
export async function reopenFiled(handles: Handles, bytes: Uint8Array, kept: ListRows): Promise<Sheet> {
  const sheets = (await openList(bytes, kept.encoding).catch(ignoring("unreadable_list", "bad_rows"))) ?? [];
  const sheet =
    fileHandle(handles, bytes) === kept.file
      ? sheets[kept.sheet]
      : sheets.find((each) => cellsHandle(handles, each) === kept.cells);
  if (sheet) return sheet;
  throw invalid(
    "list_mismatch",
    "This is not the list from which the request was filed, or it has been edited since.",
    {
      next: "Give the file as it was. Without it, forgetgate register show REQUEST gives the outcome of each row by its number.",
    },
  );
}
