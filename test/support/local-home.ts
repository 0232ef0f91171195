import { type Home, type HomeOptions, tryOpenHome } from "../../lib/adapters/local/home.ts";
import { type LocalOptions, type LocalRuntime, openLocalOrFindServer } from "../../lib/adapters/local/runtime.ts";

/** Opens a data folder that has no owner. */
export async function openHome(dir?: string, options?: HomeOptions): Promise<Home> {
  const home = await tryOpenHome(dir, options);
  if (!home) throw new Error(`${dir} has an owner.`);
  return home;
}

/** Runs the product on a data folder that no server owns. */
export async function openLocal(dir: string, options?: LocalOptions): Promise<LocalRuntime> {
  const opened = await openLocalOrFindServer(dir, options);
  if ("url" in opened) throw new Error(`${dir} is served at ${opened.url}.`);
  return opened;
}
