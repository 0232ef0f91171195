import { ForgetgateError } from "../../lib/kernel/errors/errors.ts";

/** The server words a remedy for the command line. A page that has the same means can name its own instead. */
export function withRemedy(error: unknown, remedyOf: (error: ForgetgateError) => string | undefined): unknown {
  if (!(error instanceof ForgetgateError)) return error;
  return new ForgetgateError(error.category, error.code, error.message, { next: remedyOf(error) ?? error.next });
}

/** For a promise's `catch`: throws the error again, with the remedy that its code has here. */
export const remedying =
  (remedies: Partial<Record<ForgetgateError["code"], string>>) =>
  (error: unknown): never => {
    throw withRemedy(error, ({ code }) => remedies[code]);
  };
