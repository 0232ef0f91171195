import { MINUTE } from "../../kernel/common/time.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { Request } from "./request.ts";
import { newRun, storeOfRequest } from "./request-id.ts";
import { decodeVersioned, encodeVersioned, type Versioned, versionAfter } from "./request-versions.ts";
import { announceRowChange } from "./row-changes.ts";
import { hasEnded, isActive } from "./status.ts";

const MAX_RACES = 50;

/** A request in the work table: its last witnessed version, plus later changes that could safely be lost. */
export interface RequestRow extends Versioned {
  /** As stored. A write succeeds only while the table still holds this. */
  readonly text: string;
}

export const rowOf = (text: string): RequestRow => ({ ...decodeVersioned(text), text });

/** Repeats an attempt for as long as it gives nothing, which means that it lost a race for the request. */
export async function despiteRaces<T>(id: string, attempt: () => Promise<T | undefined>): Promise<T> {
  for (let race = 0; race < MAX_RACES; race++) {
    const result = await attempt();
    if (result !== undefined) return result;
  }
  throw failed("busy", `Request ${id} changed too often. Try again.`);
}

export async function readRow(ctx: Context, id: string): Promise<RequestRow | undefined> {
  const text = await ctx.work.get(PARTITIONS.requests(storeOfRequest(id)), id);
  return text === undefined ? undefined : rowOf(text);
}

/** Gives nothing if the table no longer holds `before`. */
export async function writeRow(
  ctx: Context,
  next: Versioned,
  before: RequestRow | undefined,
): Promise<RequestRow | undefined> {
  const { id, store } = next.request;
  const text = encodeVersioned(next);
  const item = { partition: PARTITIONS.requests(store), key: id, value: text };
  if (!(await ctx.work.put(item, before ? { value: before.text } : "absent"))) return undefined;
  if (hasEnded(next.request)) await ctx.work.delete(PARTITIONS.openRequests, id);
  announceRowChange(ctx, id);
  return { ...next, text };
}

export async function noteAsOpen(ctx: Context, { id, requestedAt }: Request): Promise<void> {
  await ctx.work.put({ partition: PARTITIONS.openRequests, key: id, value: String(requestedAt) });
}

/**
 * Whether the request's execution may be waiting on a task token that was lost with the table, and so can never be
 * woken.
 */
function hasLostToken(ctx: Context, { request, version }: Versioned, stale: RequestRow | undefined): boolean {
  // An approver can die before waking the execution, and another request's replacement then carries this one along.
  const mayBeUnwoken = isActive(request) && !request.blocker && !!request.approval?.effect;
  const mayWait = request.status === "awaiting" || mayBeUnwoken;
  const isBeingWritten = stale?.version === version - 1 && ctx.clock.now() - request.updatedAt < MINUTE;
  return mayWait && !isBeingWritten && stale?.request.token === undefined;
}

/** Brings the table up to a version that someone else witnessed. The row goes last, so a crash skips no index. */
async function restoreRow(ctx: Context, witnessed: Versioned, stale: RequestRow | undefined): Promise<RequestRow> {
  const { request, version } = witnessed;
  const { id } = request;
  if (!stale && !hasEnded(request)) await noteAsOpen(ctx, request);
  await ctx.hooks.indexRequest(ctx, request, { named: !stale, aliases: !stale || !isActive(request) });
  let before = stale;
  return despiteRaces(id, async () => {
    if (before && (hasEnded(before.request) || before.version >= Math.max(version, 1))) return before;
    // The table knows better which execution owns the request.
    const { run, token } = before?.request ?? request;
    const successor = hasLostToken(ctx, witnessed, before) ? newRun(ctx, id) : undefined;
    const written = await writeRow(ctx, { request: { ...request, run: successor ?? run, token }, version }, before);
    if (!written) before = await readRow(ctx, id);
    else if (successor && isActive(request)) await ctx.workflow.start(id, successor);
    return written;
  });
}

/** The row of a request, mended first if the witness is ahead of it. */
export async function currentRow(ctx: Context, id: string): Promise<RequestRow | undefined> {
  const row = await readRow(ctx, id);
  if (row && hasEnded(row.request)) return row;
  const newer = await versionAfter(ctx, id, row?.version ?? 0);
  return newer ? restoreRow(ctx, newer, row) : row;
}

/** Which of a request's handles to index: those that it was filed with, and those that its passes removed. */
export interface IndexedParts {
  readonly named?: boolean;
  readonly aliases?: boolean;
}

declare module "../../kernel/ports/context.ts" {
  interface Hooks {
    /** Makes a request findable by the people whom it concerns. It is called again when a lost row is put back. */
    readonly indexRequest: (ctx: Context, request: Request, parts: IndexedParts) => Promise<void>;
  }
}
