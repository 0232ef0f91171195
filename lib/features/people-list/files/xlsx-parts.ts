import { decodeXML } from "entities/decode";
import { Unzip, type UnzipFile, UnzipInflate, unzipSync } from "fflate";
import { Parser } from "saxen";
import { listTooLarge } from "./sheet.ts";

const MAX_UNPACKED_BYTES = 32 * 2 ** 20;
/** Deflate expands at most 1,032 times, so a slice never unpacks to more than about a MiB. */
const SLICE_BYTES = 1024;
/** The parser looks at an unfinished token again with each write, so writes must not be tiny. */
const WRITE_CHARACTERS = 2 ** 18;

/** An element's attribute, by its name without a namespace prefix. */
export type Attributes = (name: string) => string | undefined;

/** Element names come without their namespace prefix. */
export interface XmlHooks {
  open?(name: string, attributes: Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** A package's part names are compared without regard to case. */
const partName = (path: string): string => path.replaceAll("\\", "/").replace(/^\//, "").toLowerCase();

export const isTrue = (attribute: string | undefined): boolean => attribute === "1" || attribute === "true";

function parserFor(hooks: XmlHooks): Parser {
  const fail = (error: Error): never => {
    throw error;
  };
  return new Parser()
    .on("error", fail)
    .on("warn", fail)
    .on("openTag", (name, attributesOf) =>
      hooks.open?.(localName(name), (wanted) => {
        const all = attributesOf() || {};
        const value = all[wanted] ?? (wanted === "id" ? all[Object.keys(all).find(isPrefixedId) ?? ""] : undefined);
        return value && decodeXML(value);
      }),
    )
    .on("closeTag", (name) => hooks.close?.(localName(name)))
    .on("text", (raw) => hooks.text?.(decodeXML(raw)))
    .on("cdata", (literal) => hooks.text?.(literal));
}

const isPrefixedId = (name: string): boolean => name.endsWith(":id");

/** The XML files inside a workbook. Each is unpacked and parsed a slice at a time, and only if it is asked for. */
export class Parts {
  readonly #files = new Map<string, UnzipFile>();
  #unpacked = 0;

  constructor(bytes: Uint8Array) {
    // Unpacks nothing, and fails if the archive's end is missing.
    unzipSync(bytes, { filter: () => false });
    const archive = new Unzip((file) => this.#files.set(partName(file.name), file));
    archive.register(UnzipInflate);
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      archive.push(bytes.subarray(start, start + SLICE_BYTES), start + SLICE_BYTES >= bytes.length);
    }
  }

  has(path: string): boolean {
    return this.#files.has(partName(path));
  }

  /** Each part can be read once. */
  read(path: string, hooks: XmlHooks): void {
    const file = this.#files.get(partName(path));
    if (!file) throw new Error(`The part ${path} is missing.`);
    this.#files.delete(partName(path));
    this.#checkRoomFor(file.originalSize ?? 0);
    const parser = parserFor(hooks);
    const decoder = new TextDecoder("utf-8", { fatal: true });
    let pending = "";
    file.ondata = (error, chunk, isLast) => {
      if (error) throw error;
      // An archive need not state its sizes, and can state wrong ones.
      this.#checkRoomFor(chunk.length);
      this.#unpacked += chunk.length;
      pending += decoder.decode(chunk, { stream: !isLast });
      if (pending.length < WRITE_CHARACTERS && !isLast) return;
      parser.write(pending);
      pending = "";
    };
    file.start();
    parser.write(pending).end();
  }

  #checkRoomFor(bytes: number): void {
    if (this.#unpacked + bytes > MAX_UNPACKED_BYTES) {
      throw listTooLarge(`it unpacks to more than ${MAX_UNPACKED_BYTES} bytes`);
    }
  }
}
