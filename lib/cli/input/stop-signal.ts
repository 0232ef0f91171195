import { once } from "node:events";

/** After the first signal the default applies again, so a second one ends the process at once. */
export async function stopSignal(): Promise<void> {
  const heard = new AbortController();
  await Promise.race(["SIGINT", "SIGTERM"].map((name) => once(process, name, { signal: heard.signal })));
  heard.abort();
}
