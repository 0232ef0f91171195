import { isUtf8 } from "node:buffer";
import { type ForgetgateError, invalid } from "../errors/errors.ts";

const MAX_TEXT_BYTES = 1024;

/** Controls, lone surrogates, and the line and paragraph separators. */
const FORBIDDEN = /[\p{Cc}\p{Cs}\u2028\u2029]/u;
const TEXT_MEDIA_TYPE = /^text\//i;

function textFault(value: unknown): string | undefined {
  if (typeof value !== "string") return "must be a string";
  if (value === "") return "must not be empty";
  if (Buffer.byteLength(value) > MAX_TEXT_BYTES) return `must be at most ${MAX_TEXT_BYTES} bytes of UTF-8`;
  if (FORBIDDEN.test(value)) return "must not hold a control character, a line separator or a lone surrogate";
  if (value.startsWith(" ") || value.endsWith(" ")) return "must not start or end with a space";
  return undefined;
}

/** Graft's rule for ids, media types, stream names and the like. Text is never trimmed or normalised. */
export function assertText(value: unknown, field: string): asserts value is string {
  const fault = textFault(value);
  if (fault) throw invalid("invalid_text", `The ${field} ${fault}.`);
}

/** Surrogates stand for code points above U+FFFF, so they rank after every other code unit. */
function rank(unit: number): number {
  return unit >= 0xd800 && unit <= 0xdfff ? unit + 0x10000 : unit;
}

/** Orders strings by their UTF-8 bytes, which `<` does not. */
export function compareUtf8(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    const left = a.charCodeAt(index);
    const right = b.charCodeAt(index);
    if (left !== right) return rank(left) - rank(right);
  }
  return a.length - b.length;
}

function unreadable(): ForgetgateError {
  return invalid("unreadable_text", "The payload has a text/ media type but holds a NUL or invalid UTF-8.");
}

/** A payload with a `text/` media type can only be read if it is UTF-8 with no NUL. */
export function assertReadableText(mediaType: string, bytes: Uint8Array): void {
  if (TEXT_MEDIA_TYPE.test(mediaType) && (bytes.includes(0) || !isUtf8(bytes))) throw unreadable();
}

/** Passes chunks through, and throws where `assertReadableText` would for their whole. */
export function checkedText(mediaType: string, chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  return TEXT_MEDIA_TYPE.test(mediaType) ? readableChunks(chunks) : chunks;
}

async function* readableChunks(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const decode = (chunk?: Uint8Array): void => {
    try {
      decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw unreadable();
    }
  };
  for await (const chunk of chunks) {
    if (chunk.includes(0)) throw unreadable();
    decode(chunk);
    yield chunk;
  }
  decode();
}
