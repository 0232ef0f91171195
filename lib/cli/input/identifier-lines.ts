import { isUtf8 } from "node:buffer";
import { invalid } from "../../kernel/errors/errors.ts";
import { readWhole } from "./files.ts";

/** A line with one of these is a row of a table. Taken whole it would match nobody, and so hide an erased person. */
const TABLE_ROW = /[\t,;|]|^["']/;

async function linesIn(path: string): Promise<string[]> {
  const bytes = await readWhole(path);
  const name = path === "-" ? "standard input" : path;
  if (bytes.includes(0) || !isUtf8(bytes))
    throw invalid("invalid_text", `The list in ${name} is not UTF-8 text. Save it as that.`);
  const lines = bytes
    .toString()
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
  // Heavy, and every command loads this file.
  const { addressIn } = await import("../../store/identifiers/address.ts");
  const hasMoreThanAddress = (line: string): boolean => line.includes(" ") && line.includes("@") && !addressIn(line);
  const row = lines.findIndex((line) => TABLE_ROW.test(line) || hasMoreThanAddress(line));
  if (row >= 0) {
    throw invalid("invalid_text", `Line ${row + 1} of ${name} has a separator or a quote.`, {
      next: "Give one bare identifier on each line. Give one that has such a character as an argument.",
    });
  }
  const identifiers = lines.filter(Boolean);
  // This is what a failed export leaves, and the answer "nobody" would let a restore go ahead.
  if (identifiers.length === 0) throw invalid("invalid_text", `There are no identifiers in ${name}.`);
  return identifiers;
}

/** Those in the arguments, and then those in a file with one on each line. */
export async function identifiersFrom(given: readonly string[], file: string | undefined): Promise<string[]> {
  if (given.length === 0 && file === undefined) throw invalid("usage", "Give identifiers, or --from FILE.");
  return file === undefined ? [...given] : given.concat(await linesIn(file));
}
