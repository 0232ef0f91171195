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

export interface ErrorDetails extends ErrorOptions {
  /** The command or call that gets the user further. */
  readonly next?: string;
}

/** A message may quote ids and file names, so only `code` goes into logs, tables and workflow state. */
export class ForgetgateError extends Error {
  readonly category: ErrorCategory;
  readonly code: string;
  readonly next: string | undefined;

  constructor(category: ErrorCategory, code: string, message: string, details: ErrorDetails = {}) {
    super(message, details);
    this.name = "ForgetgateError";
    this.category = category;
    this.code = code;
    this.next = details.next;
  }
}

type ErrorFactory = (code: string, message: string, details?: ErrorDetails) => ForgetgateError;

const factory =
  (category: ErrorCategory): ErrorFactory =>
  (code, message, details) =>
    new ForgetgateError(category, code, message, details);

export const invalid: ErrorFactory = factory("invalid");
export const notFound: ErrorFactory = factory("not-found");
export const conflict: ErrorFactory = factory("conflict");
export const unauthenticated: ErrorFactory = factory("unauthenticated");
export const forbidden: ErrorFactory = factory("forbidden");
/** The gate said no: a retired generation, something forgotten, a journal that cannot be trusted. */
export const refused: ErrorFactory = factory("refused");
export const failed: ErrorFactory = factory("failed");

/** For something stored whose format number this version does not know. */
export function unknownFormat(what: string, format: unknown): ForgetgateError {
  return failed("unknown_format", `${what} format ${format} needs a newer Forgetgate.`);
}

export function hasCode(error: unknown, ...codes: string[]): error is ForgetgateError {
  return error instanceof ForgetgateError && codes.includes(error.code);
}

/** For `catch`: an error with one of these codes gives nothing, and any other is thrown on. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

/** What may be logged or stored about an error. */
export function codeOf(error: unknown): string {
  return error instanceof ForgetgateError ? error.code : "internal";
}
