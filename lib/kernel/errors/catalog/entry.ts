export const ERROR_CATEGORIES = [
  "invalid",
  "not-found",
  "conflict",
  "unauthenticated",
  "forbidden",
  "refused",
  "failed",
] as const;

/** The category decides the CLI's exit code and the HTTP status. */
export type ErrorCategory = (typeof ERROR_CATEGORIES)[number];

interface ErrorEntry {
  /** The categories under which the code is thrown, the usual one first. */
  readonly categories: readonly ErrorCategory[];
  /** Both are Markdown, for docs/errors.md. */
  readonly cause: string;
  readonly remedy: string;
}

export type ErrorEntries = Readonly<Record<string, ErrorEntry>>;
