import { addressFault } from "../../store/identifiers/identifier.ts";
import * as looks from "./files/looks.ts";
import { lastColumnOf, type SheetCell, type SheetRow, textAt, textsOf } from "./files/sheet.ts";
import type { Place } from "./locate.ts";

/** What a spreadsheet leaves in a text file of a long number, or of a failed formula. */
const MANGLED = /^(\d([.,]\d+)?E\+\d+|#(N\/A|[A-Z/0]+[!?]))$/i;
/** Tells Excel a text file's delimiter. */
const SEPARATOR_LINE = /^sep=.?$/i;
const FOOTER_ROWS = 3;

export interface RowFault {
  /** Words that follow the row's number. */
  readonly why: string;
  /** The row can be taken as it is, if the user says so. */
  readonly isDoubt: boolean;
}

/** What most of the column's people look like, against which an odd row stands out. */
interface Manner {
  readonly addresses: boolean;
  readonly digits: boolean;
  readonly phrases: boolean;
}

const doubt = (why: string | undefined): RowFault | undefined => (why ? { why, isDoubt: true } : undefined);

/** Tells headings from people, and says what is wrong with a row that is neither. */
export class RowJudge {
  readonly #place: Place;
  readonly #manner: Manner;
  readonly #footerFrom: number;
  readonly #headerWords: string | undefined;

  /** `rows` are those that were not ruled out. */
  constructor(place: Place, rows: readonly SheetRow[], wasFoundByAddresses: boolean) {
    const { header, number } = place.column;
    this.#place = place;
    this.#headerWords = header && wordsOf(header);
    this.#footerFrom = rows.at(-FOOTER_ROWS)?.number ?? 0;
    const texts = rows.flatMap((row) => (row.number > (header?.number ?? 0) && textAt(row, number)) || []);
    const most = (test: (text: string) => boolean): boolean => texts.filter(test).length * 2 > texts.length;
    const [first = "", ...rest] = texts;
    this.#manner = {
      addresses: wasFoundByAddresses || most(looks.isAddress),
      digits: rest.length > 0 ? rest.every(looks.hasDigit) : looks.hasDigit(first),
      phrases: most(looks.isPhrase),
    };
  }

  isHeading(row: SheetRow): boolean {
    const { header } = this.#place.column;
    if (row === header || (row.number === 1 && SEPARATOR_LINE.test(textsOf(row).join("")))) return true;
    if (!header) return false;
    // Lists that were joined repeat their header.
    return row.number < header.number ? !this.#couldNamePerson(row, header) : wordsOf(row) === this.#headerWords;
  }

  /** For a row that is not a heading. */
  faultOf(row: SheetRow, isFirst: boolean): RowFault | undefined {
    const { header, number } = this.#place.column;
    const cell = row.cells.get(number);
    if (!cell || !/[\p{L}\p{N}]/u.test(cell.text)) return { why: "names nobody", isDoubt: false };
    if (!looks.canonicalOf(cell.text)) return { why: "is too long, or holds a control character", isDoubt: false };
    if (header && row.number < header.number) return doubt("is above the header, and could name a person");
    if (cell.doubt) return doubt(cell.doubt);
    if (MANGLED.test(cell.text)) return doubt("was changed by the spreadsheet; format it as text");
    if (looks.isAddress(cell.text)) return undefined;
    if (this.#manner.addresses) return doubt("is not one email address");
    return doubt(addressFault(cell.text) ?? this.#doubtAboutId(row, cell, isFirst && !header));
  }

  #couldNamePerson(title: SheetRow, header: SheetRow): boolean {
    const cell = title.cells.get(this.#place.column.number);
    if (textsOf(title).some(looks.hasAddressSign) || (cell && looks.looksLikeIdentifier(cell))) return true;
    const { addresses, digits, phrases } = this.#manner;
    // Among user names, any word in a row as wide as the table could be one more.
    const fitsIn = cell && title.cells.size >= header.cells.size && (phrases || !looks.isPhrase(cell.text));
    return Boolean(fitsIn) && !addresses && !digits;
  }

  #doubtAboutId(row: SheetRow, { text }: SheetCell, couldBeHeader: boolean): string | undefined {
    const { sheet, column } = this.#place;
    if (looks.isPlaceholder(text)) return "looks like a note that the id is missing";
    if (looks.isTotal(text) || (row.number >= this.#footerFrom && textsOf(row).some(looks.isTotal))) {
      return "looks like a total";
    }
    if (/^['=]/.test(text)) return "starts with a sign that a spreadsheet may have added";
    if (/[０-９]/.test(text)) return "has full-width digits, which make it another id";
    if (sheet.delimiter && column.header && lastColumnOf(row) > lastColumnOf(column.header)) {
      return "has more cells than the header, so its columns may have shifted";
    }
    if (looks.isPhrase(text) && !this.#manner.phrases) return "looks like a remark, unlike the other ids";
    if (looks.isPlainHeader(text)) return "looks like a header";
    return couldBeHeader && this.#manner.digits && !looks.hasDigit(text) ? "could be a header or an id" : undefined;
  }
}

function wordsOf(row: SheetRow): string {
  return textsOf(row).map(looks.folded).join("\n");
}
