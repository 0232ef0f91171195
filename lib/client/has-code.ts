import { type AnyErrorCode, ForgetgateError } from "../kernel/errors/errors.ts";

/** Whether this is a `ForgetgateError` with one of these codes. Any text is accepted, since a server may be newer. */
export function hasCode(error: unknown, ...codes: AnyErrorCode[]): error is ForgetgateError {
  return error instanceof ForgetgateError && codes.includes(error.code);
}
