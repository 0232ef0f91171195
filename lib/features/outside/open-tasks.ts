import { callsDestinations } from "../../forget/requests/counts.ts";
import type { Request } from "../../forget/requests/request.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { OutsideCopy } from "./copies.ts";
import { openTasks } from "./outstanding.ts";

/** What is still to be erased by hand, by the request that left it. */
export type OpenTasks = ReadonlyMap<string, readonly OutsideCopy[]>;

export async function openTasksByRequest(ctx: Context, store: string): Promise<OpenTasks> {
  return groupBy(await openTasks(ctx, store), ({ request = "" }) => request);
}

/** The same, but it reads nothing unless one of these requests can have left a task. */
export async function openTasksFor(ctx: Context, store: string, requests: readonly Request[]): Promise<OpenTasks> {
  return requests.some(({ results }) => results.some(callsDestinations)) ? openTasksByRequest(ctx, store) : new Map();
}
