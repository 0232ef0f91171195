/** The SDK names an error after the service's code, which says more than the HTTP status: a 404 may be the bucket. */
export function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

/** Undefined if the call fails with one of the named errors. */
export async function tolerating<T>(names: readonly string[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isNamed(error, ...names)) return undefined;
    throw error;
  }
}
