export type PromiseName = "Exact" | "Permanent" | "Gone" | "Nothing lost" | "Fail closed" | "Never stuck" | "Honest";

export class Violation extends Error {
  override readonly name = "Violation";

  constructor(promise: PromiseName, what: string) {
    super(`${promise}: ${what}`);
  }
}

export function check(holds: unknown, promise: PromiseName, what: string): void {
  if (!holds) throw new Violation(promise, what);
}

/** Compares each field that the model gives with the product's statement of it. */
export function checkSays(what: string, said: object | undefined, known: object): void {
  for (const [field, value] of Object.entries(known)) {
    const [actual, expected] = [JSON.stringify(said?.[field]), JSON.stringify(value)];
    check(actual === expected, "Honest", `${what} gives ${field} as ${actual}, and not ${expected}`);
  }
}

export async function checkRefused(call: Promise<unknown>, code: string, promise: PromiseName, what: string) {
  const outcome = await call.then(
    () => "accepted",
    (error) => error.code ?? Promise.reject(error),
  );
  check(outcome === code, promise, `${what} must end in ${code}, and not ${outcome}`);
}
