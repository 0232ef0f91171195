import type { ErrorCodeIn } from "../errors/catalog/index.ts";
import { ForgetgateError, invalid } from "../errors/errors.ts";
import { canonicalText } from "./canonical.ts";

export type Fields = Readonly<Record<string, unknown>>;

/** How one kind of Graft's JSON documents is read. */
export interface DocumentForm<Stored> {
  /** For messages, and for the error code `invalid_<name>`. */
  readonly name: string;
  /** The code of every refusal of such a document. */
  readonly code: ErrorCodeIn<"invalid">;
  /** Whether other whitespace, escapes and spellings of numbers are allowed. */
  readonly lenient: boolean;
  /** Validates the values, and gives the document as Graft would write it. */
  rebuild(fields: Fields): Stored;
}

// With `ignoreBOM` a byte-order mark stays in the text, where JSON.parse refuses it.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function fieldsOf(value: unknown, what: string): Fields {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw invalid("invalid_json", `The ${what} must be a JSON object.`);
  }
  return value as Fields;
}

export function parseJson(bytes: Uint8Array, what: string): { text: string; value: unknown } {
  try {
    const text = utf8.decode(bytes);
    return { text, value: JSON.parse(text) };
  } catch (cause) {
    throw invalid("invalid_json", `The ${what} is not JSON in UTF-8.`, { cause });
  }
}

function sameLayout(found: unknown, expected: unknown): boolean {
  if (typeof expected !== "object" || expected === null) return found === expected;
  const fields = found as Fields;
  const names = Object.keys(fields);
  const entries = Object.entries(expected);
  return (
    names.length === entries.length &&
    entries.every(([name, value], index) => names[index] === name && sameLayout(fields[name], value))
  );
}

/** Valid JSON less its strings and whitespace. It shows what JSON.parse hides: repeated fields, and 1.0 for 1. */
function skeleton(json: string): string {
  return json.replace(/\\./g, "").replace(/"[^"]*"|\s+/g, "");
}

function lenientFault(text: string, canonical: string): string | undefined {
  const found = skeleton(text);
  if (found.split(":").length !== skeleton(canonical).split(":").length) return "It repeats a field.";
  return found.startsWith("{:1,") ? undefined : "Its format must be written as the integer 1.";
}

export function parseDocument<Stored>(bytes: Uint8Array, form: DocumentForm<Stored>): Stored {
  const refusal = (fault: string, cause?: unknown): ForgetgateError =>
    invalid(form.code, `Not a valid ${form.name}. ${fault}`, { cause });
  let json: { text: string; value: unknown };
  let stored: Stored;
  try {
    json = parseJson(bytes, form.name);
    stored = form.rebuild(fieldsOf(json.value, form.name));
  } catch (error) {
    throw error instanceof ForgetgateError ? refusal(error.message, error) : error;
  }
  const canonical = canonicalText(stored);
  if (canonical === json.text) return stored;
  if (!sameLayout(json.value, stored)) {
    throw refusal("It has an unsupported format, a repeated reference, or fields that are extra or out of order.");
  }
  const fault = form.lenient ? lenientFault(json.text, canonical) : "It is not canonical JSON.";
  if (fault) throw refusal(fault);
  return stored;
}
