import pMap from "p-map";
import { notFoundInWords } from "../../forget/requests/outcome-words.ts";
import { passCount } from "../../forget/requests/passes.ts";
import type { Counts, Request, Result } from "../../forget/requests/request.ts";
import { storeOfRequest } from "../../forget/requests/request-id.ts";
import { findRequest } from "../../forget/requests/request-table.ts";
import { signJws } from "../../kernel/access/sign-jws.ts";
import { sum } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { DAY } from "../../kernel/common/time.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { parseEntry, seqKey } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { endOfAttempt, witnessedEntry } from "../../storage/journal/witness.ts";
import type { Destination } from "../outside/destinations.ts";
import { outstandingFor } from "../outside/outstanding.ts";
import { reportedFor } from "../outside/reported.ts";
import { searchStatement } from "../search/for-forgets.ts";
import { type JournalMark, RECEIPT_FORMAT, RECEIPT_TYPE, type Receipt } from "./receipt.ts";

const NOTHING: Counts = { revisions: 0, selections: 0, streams: 0, bytes: 0, held: 0, sharedPayloads: 0, siblings: 0 };

const notClaimedOf = ({ search }: Request): string[] => [
  search
    ? "The search covered this store alone. It cannot find copies that were saved after it, that lack its terms, or that are encoded in another way, such as base64."
    : "Copies that were neither declared as dependencies nor recorded as outside copies were not looked for.",
  "Physical erasure of the storage service's media is not claimed.",
];

/** What the dispose step has established. */
export interface DisposalFindings {
  readonly disposedThrough: number;
  /** Each that can be called has acknowledged every Forget up to this pass. */
  readonly destinations: readonly Destination[];
}

type Heading = Pick<Receipt, "format" | "store" | "request" | "kind" | "requested" | "approved" | "issuedAt">;

const prefixOf = (id: string): string => `receipts/${storeOfRequest(id)}/${id}/`;
const keyOf = (id: string, pass: number): string => prefixOf(id) + seqKey(pass);

export async function markOf(ctx: Context, store: string, seq: number): Promise<JournalMark> {
  return { seq, digest: sha256(await witnessedEntry(ctx, store, seq)) };
}

function totalRemoved(results: readonly Result[]): Receipt["removedEarlier"] {
  if (results.length === 0) return undefined;
  const total = (name: keyof Counts): number => sum(results, ({ counts }) => counts[name] ?? 0);
  return {
    revisions: total("revisions"),
    selections: total("selections"),
    streams: total("streams"),
    bytes: total("bytes"),
  };
}

/**
 * The approval that a receipt shows. Other kinds of request need none. A rejected request may carry an earlier
 * approval, which was for a smaller effect.
 */
function approvalOf({ kind, status, approval }: Request): Receipt["approved"] {
  return ["forget", "import", "restore"].includes(kind) && status !== "rejected" ? approval : undefined;
}

function heading(ctx: Context, request: Request): Heading {
  return {
    format: RECEIPT_FORMAT,
    store: request.store,
    request: request.id,
    kind: request.kind,
    requested: { by: request.requestedBy, at: request.requestedAt },
    approved: approvalOf(request),
    issuedAt: ctx.clock.now(),
  };
}

/**
 * The generation of the oldest backup as of this entry. The newest entry could omit backups that are not deleted yet.
 */
async function oldestBackupAt(ctx: Context, store: string, seq: number): Promise<number | undefined> {
  return parseEntry(await witnessedEntry(ctx, store, seq)).backups[0]?.generation;
}

async function draft(
  ctx: Context,
  request: Request,
  { disposedThrough, destinations }: DisposalFindings,
): Promise<Receipt> {
  const { store, kind, results } = request;
  const head = await enter(ctx, store);
  const opening = heading(ctx, request);
  const result = results.at(-1);
  const { generation = head.generation, generationBefore = generation, verified: image } = result ?? {};
  const { held, kept, sharedPayloads, siblings, unattributed, unexamined, ...removed } = result?.counts ?? NOTHING;
  const onlyMetHolds = held > 0 && !image;
  const [commit, outsideCopies, oldestBackup] = await Promise.all([
    image && endOfAttempt(ctx, store, image.image),
    kind === "forget" && result ? outstandingFor(ctx, request, result) : undefined,
    kind === "forget" && !onlyMetHolds ? oldestBackupAt(ctx, store, disposedThrough) : undefined,
  ]);
  // A pass waits for the calls of earlier Forgets too, but names only those who answered its own.
  const reported = await reportedFor(ctx, head, request, destinations);
  const figures = reported.filter(({ count, unnamed }) => count !== undefined || unnamed !== undefined);
  const notFound = result?.peopleCounts?.["nothing-found"] ?? 0;
  const days = ctx.tableRecoveryDays;
  return {
    ...opening,
    // A disposal has no result, and still a receipt.
    pass: Math.max(passCount(request), 1),
    outcome: held > 0 ? "held" : "complete",
    effectiveAt: result?.at ?? opening.issuedAt,
    generationBefore,
    generation,
    removed,
    removedEarlier: totalRemoved(results.slice(0, -1)),
    people: result?.peopleCounts,
    search: await searchStatement(ctx, request, disposedThrough),
    intake: result?.intake,
    verified: {
      image,
      disposedThrough,
      oldestBackup,
      acknowledgedBy: reported.map(({ destination }) => destination),
      reported: figures.length > 0 ? figures : undefined,
    },
    stays: {
      held,
      kept,
      sharedPayloads,
      siblings,
      unattributed,
      unexamined,
      evidence: result?.evidence,
      outsideCopies,
      tableRecovery: days === undefined ? undefined : { days, until: opening.issuedAt + days * DAY },
    },
    journal: { commit: commit && (await markOf(ctx, store, commit.seq)), head: await markOf(ctx, store, head.seq) },
    notClaimed: [...(notFound > 0 ? [notFoundInWords(notFound)] : []), ...notClaimedOf(request)],
  };
}

async function sign(ctx: Context, receipt: Receipt): Promise<void> {
  const jws = await signJws(ctx.keys, RECEIPT_TYPE, receipt);
  await ctx.witness.put(keyOf(receipt.request, receipt.pass), Buffer.from(jws), { ifAbsent: true });
}

/** Signs the receipt of the request's last pass into the witness. If a step repeats, the first one stands. */
export async function issueReceipt(ctx: Context, request: Request, findings: DisposalFindings): Promise<void> {
  await sign(ctx, await draft(ctx, request, findings));
}

/**
 * Signs the receipt of a rejected, cancelled or failed request, if it has none. This happens when receipts are first
 * read, because the step that ended the request may lack the right to sign.
 */
async function issueIfStopped(ctx: Context, id: string): Promise<void> {
  const request = await findRequest(ctx, id);
  if (!request) return;
  const { store, status, results, endedBy, endReason, blocker, updatedAt } = request;
  if (status !== "rejected" && status !== "cancelled" && status !== "failed") return;
  const pass = passCount(request) + 1;
  if (await ctx.witness.get(keyOf(id, pass))) return;
  const { generation, seq } = await enter(ctx, store);
  const last = results.at(-1);
  await sign(ctx, {
    ...heading(ctx, request),
    pass,
    outcome: status,
    stopped: { by: endedBy, reason: endReason, code: blocker?.code },
    effectiveAt: updatedAt,
    generationBefore: generation,
    generation,
    removed: { revisions: 0, selections: 0, streams: 0, bytes: 0 },
    removedEarlier: totalRemoved(results),
    verified: { disposedThrough: 0, acknowledgedBy: [] },
    stays: {
      held: last?.counts.held ?? 0,
      sharedPayloads: 0,
      siblings: 0,
      outsideCopies: last && (await outstandingFor(ctx, request, last)),
    },
    journal: { head: await markOf(ctx, store, seq) },
    notClaimed: ["That anything was removed, added or verified in this pass is not claimed."],
  });
}

/** A request's signed receipts, first pass first. They need no table. */
export async function receiptsOf(ctx: Context, id: string): Promise<string[]> {
  await issueIfStopped(ctx, id);
  const read = async ({ key }: { key: string }): Promise<string[]> => {
    const bytes = await ctx.witness.get(key);
    return bytes ? [bytes.toString()] : [];
  };
  return (await pMap(await ctx.witness.list(prefixOf(id)), read, { concurrency: 16 })).flat();
}
