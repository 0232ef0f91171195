import type { ErrorCodeIn } from "../errors/catalog/index.ts";
import { ForgetgateError, invalid } from "../errors/errors.ts";

/** The quoting keeps a stray name from acting on a terminal. */
const atPath = (path: string, cause: string): string => `${JSON.stringify(path)}: ${cause}`;

/** Bad input, named by its path in the store. */
export function refusal(code: ErrorCodeIn<"invalid">, path: string, cause: string): ForgetgateError {
  return invalid(code, atPath(path, cause));
}

/** Runs a check that does not know which file it is looking at. */
export function naming<Result>(path: string, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof ForgetgateError)) throw error;
    throw new ForgetgateError("invalid", error.code, atPath(path, error.message));
  }
}
