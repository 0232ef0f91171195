import type { Context } from "../../lib/kernel/ports/context.ts";

const STORAGE = ["content", "backups", "witness", "journal", "work"];

/** A new process on the same storage, whose requests can be counted. */
export function countedProcess(base: Context) {
  let waiting: { name: string; answer: () => void }[] | undefined;
  const delayed = (port: string) =>
    new Proxy(base[port], {
      get:
        (target, method: string) =>
        async (...args) => {
          if (waiting) await new Promise<void>((answer) => waiting.push({ name: `${port}.${method}`, answer }));
          return target[method](...args);
        },
    });
  const ctx: Context = { ...base, ...Object.fromEntries(STORAGE.map((port) => [port, delayed(port)])) };

  /** The requests of each round trip. Those that are under way together make one. */
  async function roundTrips(ask: () => Promise<unknown>): Promise<string[][]> {
    waiting = [];
    let isDone = false;
    const done = ask().finally(() => {
      isDone = true;
    });
    const trips: string[][] = [];
    while (!isDone) {
      await new Promise(setImmediate);
      const answered = waiting.splice(0);
      if (answered.length > 0) trips.push(answered.map(({ name }) => name).sort());
      for (const { answer } of answered) answer();
    }
    waiting = undefined;
    await done;
    return trips;
  }
  return { ctx, roundTrips };
}
