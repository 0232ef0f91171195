/**
 * Puts `action` in place of the first call of a port's method whose first argument matches, or of the first few.
 * `proceed` makes the real call. Returns a function that says how many calls it has taken.
 */
export function intercept(
  port: object,
  method: string,
  pattern: RegExp,
  action: (proceed: () => Promise<unknown>, ...args) => Promise<unknown>,
  times = 1,
): () => number {
  const real = port[method].bind(port);
  let taken = 0;
  port[method] = (...args) => {
    const subject = typeof args[0] === "string" ? args[0] : JSON.stringify(args[0]);
    if (taken >= times || !pattern.test(subject)) return real(...args);
    taken++;
    return action(() => real(...args), ...args);
  };
  return () => taken;
}

/** Holds the first matching call back. `reached` resolves when it has been made, and `release` lets it land. */
export function holdBack(port: object, method: string, pattern: RegExp) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const reached = new Promise<void>((resolve) => {
    intercept(port, method, pattern, (proceed) => {
      resolve();
      return released.then(proceed);
    });
  });
  return { reached, release };
}

export async function loseReply(proceed: () => Promise<unknown>): Promise<never> {
  await proceed();
  throw new Error("The reply was lost.");
}

/** As an SDK does when it retries a request that had arrived. */
export async function sendTwice(proceed: () => Promise<unknown>): Promise<unknown> {
  await proceed();
  return proceed();
}

export async function breakDown(): Promise<never> {
  throw new Error("The service is unavailable.");
}

/** Matches a journal row of this kind. */
export const entryOf = (kind: string): RegExp => new RegExp(`kind\\W+${kind}\\W`);
