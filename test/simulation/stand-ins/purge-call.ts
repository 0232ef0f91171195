// In place of lib/features/outside/purge-call.ts, so that no socket is opened.
import type { Process } from "../world/process.ts";

export function callDestination(ctx: Process["ctx"], { url }, event): Promise<string | undefined> {
  return ctx.post(url, event.data);
}
