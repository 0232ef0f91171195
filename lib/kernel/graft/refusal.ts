import { ForgetgateError, invalid } from "../errors/errors.ts";

/** Bad input, named by its path in the store. The quoting keeps a stray name from acting on a terminal. */
export function refusal(code: string, path: string, cause: string): ForgetgateError {
  return invalid(code, `${JSON.stringify(path)}: ${cause}`);
}

/** Runs a check that does not know which file it is looking at. */
export function naming<Result>(path: string, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    throw error instanceof ForgetgateError ? refusal(error.code, path, error.message) : error;
  }
}
