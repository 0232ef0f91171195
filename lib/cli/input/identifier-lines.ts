import { isUtf8 } from "node:buffer";
import { invalid } from "../../kernel/errors/errors.ts";
import { readWhole } from "./files.ts";

/** A line with one of these is a row of a table. Taken whole it would match nobody, and so hide an erased person. */
const TABLE_ROW = /[\t,;|]|^["']/;

async function linesIn(path: string): Promise<string[]> {
  const bytes = await readWhole(path);
  if (bytes.includes(0) || !isUtf8(bytes)) throw invalid("invalid_text", `${path} is not UTF-8 text. Save it as that.`);
  const lines = bytes
    .toString()
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
  const row = lines.findIndex((line) => TABLE_ROW.test(line));
  if (row < 0) return lines.filter(Boolean);
  throw invalid("invalid_text", `Line ${row + 1} of ${path} has a separator or a quote.`, {
    next: "Give one bare identifier on each line. Give one that has such a character as an argument.",
  });
}

/** Those in the arguments, and then those in a file with one on each line. */
export async function identifiersFrom(given: readonly string[], file: string | undefined): Promise<string[]> {
  if (given.length === 0 && file === undefined) throw invalid("usage", "Give identifiers, or --from FILE.");
  return file === undefined ? [...given] : given.concat(await linesIn(file));
}
