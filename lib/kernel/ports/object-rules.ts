import { invalid } from "../errors/errors.ts";

const CHARACTERS = /^[\w./-]+$/;
/** An empty segment, `.` or `..`. */
const BAD_SEGMENT = /^\.{0,2}(?:\/|$)|\/\.{0,2}(?:\/|$)/;

const isKey = (key: string): boolean => CHARACTERS.test(key) && !BAD_SEGMENT.test(key);

export function checkKey(key: string): void {
  if (!isKey(key)) throw invalid("bad_key", 'An object key is ASCII letters, digits and "._-", joined by "/".');
}

/** The closing slash keeps a purge away from keys that merely start the same, and from the whole bucket. */
export function checkPrefix(prefix: string): void {
  if (!prefix.endsWith("/")) throw invalid("bad_key", 'A prefix must end in "/".');
  checkKey(prefix.slice(0, -1));
}

/**
 * Passes a body on, or throws if it is not `size` bytes long. The chunk that completes it is held back until the body
 * has ended, because a receiver that counts bytes would otherwise commit before a late error.
 */
export async function* exactly(body: AsyncIterable<Uint8Array>, size: number): AsyncGenerator<Uint8Array> {
  let seen = 0;
  let last: Uint8Array | undefined;
  for await (const chunk of body) {
    seen += chunk.length;
    if (seen > size) break;
    if (seen < size) yield chunk;
    else last ??= Buffer.from(chunk);
  }
  if (seen !== size) {
    throw invalid("size_mismatch", `The body is ${seen > size ? "longer" : "shorter"} than the stated ${size} bytes.`);
  }
  if (last) yield last;
}
