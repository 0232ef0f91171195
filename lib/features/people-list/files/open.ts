import { invalid } from "../../../kernel/errors/errors.ts";
import { readCsv } from "./csv.ts";
import { checkListSize, type Sheet } from "./sheet.ts";

const ZIP_SIGNATURE = "504b0304";
/** Of an xls workbook, and of an xlsx workbook that has a password. */
const COMPOUND_FILE_SIGNATURE = "d0cf11e0";

/** The sheets of an xlsx workbook, or the one table in a text file. */
export async function openList(bytes: Uint8Array, encoding: string | undefined): Promise<Sheet[]> {
  checkListSize(bytes.length);
  const signature = Buffer.from(bytes.subarray(0, 4)).toString("hex");
  if (signature === COMPOUND_FILE_SIGNATURE) {
    throw invalid("unreadable_list", "The file is an old xls workbook, or has a password.", {
      next: "Save it as xlsx with no password, or as CSV UTF-8.",
    });
  }
  if (signature !== ZIP_SIGNATURE) return [readCsv(bytes, encoding)];
  return (await import("./xlsx-workbook.ts")).readXlsx(bytes);
}
