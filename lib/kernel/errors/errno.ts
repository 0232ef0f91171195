import { type ForgetgateError, invalid } from "./errors.ts";

export function hasErrno(error: unknown, code: string): boolean {
  return (error as NodeJS.ErrnoException | undefined)?.code === code;
}

/** Undefined if the path does not exist. Every other fault throws. */
export function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  return operation.catch((error: unknown) => {
    if (hasErrno(error, "ENOENT")) return undefined;
    throw error;
  });
}

/** For a path that the user named. */
export function unreadableFile(path: string, cause: unknown): ForgetgateError {
  return invalid("unreadable_file", `${path} cannot be read: ${(cause as Error).message}`, { cause });
}
