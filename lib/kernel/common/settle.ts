/** The outcome of work whose error may turn out not to matter. */
export type Settled<T> = { readonly value: T } | { readonly error: unknown };

export const settle = <T>(work: Promise<T>): Promise<Settled<T>> =>
  work.then(
    (value) => ({ value }),
    (error) => ({ error }),
  );

export function unwrap<T>(outcome: Settled<T>): T {
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}
