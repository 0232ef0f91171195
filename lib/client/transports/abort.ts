/** Node warns of a leak when many calls listen to one signal, so they share one listener. */
const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Returns the function that stops listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const all = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, all);
    const notify = (): void => {
      for (const each of all) each();
    };
    signal.addEventListener("abort", notify, { once: true });
  }
  all.add(listener);
  return () => all.delete(listener);
}

/** Rejects with the signal's reason as soon as it aborts, whether or not the work notices. */
export function unlessAborted<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
  if (!signal) return work();
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stopListening = onAbort(signal, () => reject(signal.reason));
    work().then(resolve, reject).finally(stopListening);
  });
}

export async function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const sleep = (): Promise<void> =>
    new Promise((resolve) => {
      timer = setTimeout(resolve, milliseconds);
    });
  await unlessAborted(signal, sleep).finally(() => clearTimeout(timer));
}
