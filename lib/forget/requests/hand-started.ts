import { keyedHash } from "../../kernel/access/keyed-hash.ts";
import type { Keys } from "../../kernel/ports/context.ts";

const PREFIX = "by-hand-";

/** The run of an execution that an operator started. They chose its name, so only this stand-in is ever recorded. */
export async function handStartedRun(keys: Keys, executionName: string): Promise<string> {
  return PREFIX + (await keyedHash(keys, "execution", executionName)).toString("hex", 0, 12);
}

export function isHandStarted(run: string): boolean {
  return run.startsWith(PREFIX);
}
