import pMap from "p-map";
import { cancel } from "../../forget/control/decisions.ts";
import { retryRequest } from "../../forget/control/resume.ts";
import type { Request } from "../../forget/requests/request.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { NO_ROOTS, type StoredRoots } from "../../forget/requests/roots.ts";
import { DEFAULT_CASCADE_LIMIT } from "../../forget/requests/submit.ts";
import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { finishDocument } from "../evidence/finish.ts";
import { redact } from "../evidence/redact.ts";
import { isSkipped } from "./outlook.ts";
import type { Due, RetentionSurvey } from "./survey.ts";
import { SWEEPER } from "./vocabulary.ts";

/** Each costs a signature inside one step. The rest wait for the next hour. */
const RECORDS_PER_REQUEST = 5000;

async function sweepersRequests(ctx: Context, store: string): Promise<Request[]> {
  return (await openRequests(ctx, store)).filter(({ requestedBy }) => requestedBy === SWEEPER);
}

/** Cancels the sweep's open requests after the settings change, unless they are past the point of no return. */
export async function withdrawRequests(ctx: Context, store: string): Promise<void> {
  for (const { id } of await sweepersRequests(ctx, store)) {
    await cancel(ctx, id, SWEEPER, "settings-changed").catch(ignoring("too_late", "wrong_status"));
  }
}

async function askedFor(ctx: Context, open: readonly Request[]): Promise<Set<Handle | undefined>> {
  const read = async ({ store, roots }: Request): Promise<Handle[]> => {
    const { objects, names } = roots ? await pinnedJson<StoredRoots>(ctx, store, roots) : NO_ROOTS;
    return [...objects, ...names];
  };
  return new Set((await pMap(open, read, { concurrency: 8 })).flat());
}

/**
 * Files one request for all that is due. Items that need an approver go in a second one, so that they hold up nothing
 * else. That one is filed only if none is awaiting approval already.
 */
export async function expire(
  ctx: Context,
  { store, limits }: JournalEntry,
  { due, pieces }: RetentionSurvey,
): Promise<Request[]> {
  for (const { id } of due.filter(({ kind, standing }) => kind === "unsigned" && standing === "free")) {
    await finishDocument(ctx, store, id, { outcome: "expired", detail: "demo" }, SWEEPER).catch(
      ignoring("already_finished"),
    );
  }
  const open = await sweepersRequests(ctx, store);
  // Whatever blocks that request would block another.
  if (open.some(({ status }) => status === "blocked")) return [];
  const asked = await askedFor(ctx, open);
  // A held request is not told when a document that it spared falls due, so retry it if its items are now free.
  if (due.some((item) => !isSkipped(item) && asked.has(item.handle))) {
    for (const { id } of open.filter(({ status }) => status === "held")) await retryRequest(ctx, id);
  }
  // Give a reason for every due record, not only those named: the request may reach others through dependencies.
  const reasons = Object.fromEntries(
    due.flatMap(({ kind, id, reason }) => (kind === "document" || kind === "message" ? [[id, reason]] : [])),
  );
  const standings: Due["standing"][] = open.some(({ status }) => status === "awaiting")
    ? ["free"]
    : ["free", "approval"];
  const requests: Request[] = [];
  for (const standing of standings) {
    const items = due.filter((item) => item.standing === standing && item.handle && !asked.has(item.handle));
    if (items.length === 0) continue;
    const records = items.filter(({ kind }) => kind !== "artifact").map(({ id, reason }) => ({ id, reason }));
    const objects = items.flatMap(({ kind, handle }) => (kind === "artifact" && handle) || []);
    requests.push(
      await redact(ctx, store, {
        by: SWEEPER,
        records: records.slice(0, Math.min(RECORDS_PER_REQUEST, limits.maxArtifacts)),
        roots: { ...NO_ROOTS, objects, reasons, sparesDocuments: true, cause: "expired" },
        cascadeLimit: DEFAULT_CASCADE_LIMIT + pieces,
      }),
    );
  }
  return requests;
}
