// In place of lib/features/outside/purge-call.ts, so that no socket is opened.
import type { Process } from "../world/process.ts";

export async function callDestination(ctx: Process["ctx"], { url }, event) {
  return { failure: await ctx.post(url, event.data) };
}
