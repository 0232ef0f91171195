import type { ErrorCategory } from "./catalog/entry.ts";
import type { ErrorCode, ErrorCodeIn } from "./catalog/index.ts";

export type { ErrorCategory, ErrorCode, ErrorCodeIn };

/** A listed code, or one from a newer server, the operating system or AWS. Editors still suggest the listed ones. */
export type AnyErrorCode = ErrorCode | (string & {});

/** A code taken from an error that was caught. It may not be listed. No literal has this type, so literals get checked. */
export type PassedOnCode = string & { readonly passedOn: true };

export const passedOn = (code: string): PassedOnCode => code as PassedOnCode;

/** For `satisfies`, to check the keys of a table that is looked up by any code. */
export type ByErrorCode<Value> = Partial<Record<ErrorCode, Value>>;

export interface ErrorDetails extends ErrorOptions {
  /** The command or call that gets the user further. */
  readonly next?: string;
}

/** A message may quote ids and file names, so only `code` goes into logs, tables and workflow state. */
export class ForgetgateError extends Error {
  readonly category: ErrorCategory;
  readonly code: AnyErrorCode;
  readonly next: string | undefined;

  /** For a code that is passed on. Forgetgate makes its own errors with the functions below, which check the code. */
  constructor(category: ErrorCategory, code: AnyErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details);
    this.name = "ForgetgateError";
    this.category = category;
    this.code = code;
    this.next = details.next;
  }
}

type ErrorFactory<Category extends ErrorCategory> = (
  code: ErrorCodeIn<Category>,
  message: string,
  details?: ErrorDetails,
) => ForgetgateError;

const factory =
  <Category extends ErrorCategory>(category: Category): ErrorFactory<Category> =>
  (code, message, details) =>
    new ForgetgateError(category, code, message, details);

export const invalid: ErrorFactory<"invalid"> = factory("invalid");
export const notFound: ErrorFactory<"not-found"> = factory("not-found");
export const conflict: ErrorFactory<"conflict"> = factory("conflict");
export const unauthenticated: ErrorFactory<"unauthenticated"> = factory("unauthenticated");
export const forbidden: ErrorFactory<"forbidden"> = factory("forbidden");
/** The gate said no: a retired generation, something forgotten, a journal that cannot be trusted. */
export const refused: ErrorFactory<"refused"> = factory("refused");
export const failed: ErrorFactory<"failed"> = factory("failed");

/** For something stored whose format number this version does not know. */
export function unknownFormat(what: string, format: unknown): ForgetgateError {
  return failed("unknown_format", `${what} format ${format} needs a newer Forgetgate.`);
}

/** Use this in place of `===`, with which the compiler would accept a misspelt code. */
export function isCode(code: string | undefined, ...codes: ErrorCode[]): boolean {
  return codes.some((each) => each === code);
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is ForgetgateError {
  return error instanceof ForgetgateError && isCode(error.code, ...codes);
}

/** For `catch`: an error with one of these codes gives nothing, and any other is thrown on. */
export function ignoring(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

/** What may be logged or stored about an error. */
export function codeOf(error: unknown): AnyErrorCode {
  return error instanceof ForgetgateError ? error.code : "internal";
}
