/** Some bytes of a longer text. At an end that is cut, the word may go on. */
export interface Excerpt {
  readonly bytes: Buffer;
  readonly isCutBefore?: boolean;
  readonly isCutAfter?: boolean;
}

/** A way to look for a search's terms. Each method adds the numbers of those that it finds to `found`. */
export interface Finder {
  /** No way of writing a term takes more bytes than this. */
  readonly longestSpelling: number;
  inText(excerpt: Excerpt, found: Set<number>): void;
  /** For bytes that are not text, in which only a plainly written term can be found. */
  inBinary(excerpt: Excerpt, found: Set<number>): void;
}

export function allOf(finders: readonly Finder[]): Finder {
  return {
    longestSpelling: Math.max(...finders.map(({ longestSpelling }) => longestSpelling)),
    inText(excerpt, found): void {
      for (const finder of finders) finder.inText(excerpt, found);
    },
    inBinary(excerpt, found): void {
      for (const finder of finders) finder.inBinary(excerpt, found);
    },
  };
}

/** 1 for the ASCII letters and digits. */
export const ALPHANUMERIC: Uint8Array = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[a-z\d]/i.test(String.fromCharCode(byte))),
);
