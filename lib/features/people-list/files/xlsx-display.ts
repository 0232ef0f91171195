import { type FormatInfo, format, getFormatFromId, getFormatInfo, isValidFormat } from "numfmt";
import { trimmed } from "../../../store/identifiers/identifier.ts";
import type { SheetCell } from "./sheet.ts";
import type { Parts } from "./xlsx-parts.ts";

/** A spreadsheet keeps 15 digits of a number. */
const TOO_MANY_DIGITS = 1e15;
const DAYS_FROM_1900_TO_1904 = 1462;
const GENERAL = "General";
const FORMAT_AS_TEXT = "format it as text and enter it again";

/** A cell as the workbook stores it. */
export interface StoredCell {
  /** `n` for a number, `b` for a truth value, `e` for an error, `d` for a date, and otherwise text. */
  readonly type: string;
  /** Absent if the cell is empty, or its formula was never worked out. */
  readonly value: string | undefined;
  readonly formula: string | undefined;
  readonly style: number;
}

interface NumberFormat {
  readonly pattern: string;
  /** Absent if the pattern cannot be read. */
  readonly info: FormatInfo | undefined;
}

/** The number format of each cell style, by the style's index. */
export function readPatterns(parts: Parts, path: string): string[] {
  const custom = new Map<number, string>();
  const ids: number[] = [];
  let list: string | undefined;
  parts.read(path, {
    open(name, attribute) {
      if (name === "numFmts" || name === "cellXfs") list = name;
      const id = (): number => Number(attribute("numFmtId") ?? 0);
      if (list === "numFmts" && name === "numFmt") custom.set(id(), attribute("formatCode") || GENERAL);
      if (list === "cellXfs" && name === "xf") ids.push(id());
    },
    close(name) {
      if (name === list) list = undefined;
    },
  });
  return ids.map((id) => custom.get(id) ?? getFormatFromId(id));
}

function numberFormat(pattern: string): NumberFormat {
  return { pattern, info: pattern && isValidFormat(pattern) ? getFormatInfo(pattern) : undefined };
}

/** Dates, amounts and the like are displayed differently from one country to the next, and are seldom ids. */
function doubtAbout(value: number, text: string, info: FormatInfo): string | undefined {
  if (info.isDate) return `is a date or a time; if it is an id, ${FORMAT_AS_TEXT}`;
  if (Math.abs(value) >= TOO_MANY_DIGITS) return `has more digits than a spreadsheet keeps; ${FORMAT_AS_TEXT}`;
  const isExact = Number.isInteger(value) ? info.minDecimals === 0 && info.scale === 1 : Number(text) === value;
  const isPlain = ["general", "number", "text"].includes(info.type) && !info.grouped;
  return isExact && isPlain ? undefined : `is how the number ${value} is displayed; ${FORMAT_AS_TEXT}`;
}

function numberCell(stored: string, { pattern, info }: NumberFormat, daysAhead: number): SheetCell {
  const value = Number(stored);
  if (!info || !Number.isFinite(value)) return { text: stored, doubt: `has an unknown format; ${FORMAT_AS_TEXT}` };
  // Without a format of its own, a long number is displayed as 1.23457E+11 only to save room.
  const hasNoFormat = info.type === "general" ? pattern.toLowerCase() === "general" : pattern === "@";
  const text =
    hasNoFormat && Number.isInteger(value)
      ? String(value)
      : trimmed(format(pattern, info.isDate ? value + daysAhead : value, { throws: false }));
  return { text, doubt: doubtAbout(value, text, info), isDate: info.isDate };
}

function textCell(text: string, { pattern, info }: NumberFormat): SheetCell {
  // Only a pattern with an @ or a fourth section changes how text is displayed.
  return { text: info && /.@|@.|;.*;.*;/.test(pattern) ? trimmed(format(pattern, text, { throws: false })) : text };
}

/** Gives each cell as a spreadsheet displays it, or nothing for a blank one. */
export function displayer(
  patterns: readonly string[],
  counts1904: boolean,
): (cell: StoredCell) => SheetCell | undefined {
  const formats = new Map<number, NumberFormat>();
  const formatOf = (style: number): NumberFormat => {
    const known = formats.get(style) ?? numberFormat(patterns[style] ?? GENERAL);
    formats.set(style, known);
    return known;
  };
  return ({ type, value, formula, style }) => {
    const stored = trimmed(value ?? "");
    // Programs that write formulas leave the result out, or put 0.
    if (formula !== undefined && (type === "n" ? stored === "" || stored === "0" : value === undefined)) {
      const doubt = "is a formula with no result; open the workbook in a spreadsheet and save it";
      return { text: stored || `=${formula}`, doubt };
    }
    if (stored === "") return undefined;
    if (type === "e") return { text: stored, doubt: "is a formula that failed" };
    if (type === "b") return { text: isZero(stored) ? "FALSE" : "TRUE", doubt: "is a truth value" };
    if (type === "d") return { text: stored, doubt: "is a date or a time", isDate: true };
    const cell =
      type === "n"
        ? numberCell(stored, formatOf(style), counts1904 ? DAYS_FROM_1900_TO_1904 : 0)
        : textCell(stored, formatOf(style));
    return cell.text === "" ? { text: stored, doubt: "has a format that displays nothing" } : cell;
  };
}

const isZero = (stored: string): boolean => stored === "0" || stored === "false";
