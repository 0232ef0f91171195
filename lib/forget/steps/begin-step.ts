import pMap from "p-map";
import type { Cursor } from "../../../workflows/cursor.ts";
import { sum } from "../../kernel/common/collections.ts";
import { hasCode, ignoring } from "../../kernel/errors/errors.ts";
import { polls } from "../../kernel/ports/backoff.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import type { Attempt } from "../../storage/journal/entry.ts";
import { enter, isAbandoned } from "../../storage/journal/gate.ts";
import { abortAttempt, append } from "../../storage/journal/journal.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import { enforce } from "../../storage/journal/limits.ts";
import { pinJson } from "../../storage/journal/pins.ts";
import { descriptorKey } from "../../storage/layout.ts";
import { liveSite, noteTail } from "../../store/access/seen-tail.ts";
import { Candidate, type CandidatePlan } from "../candidate/candidate.ts";
import { writePlan } from "../candidate/write-plan.ts";
import { resumeRequest } from "../control/resume.ts";
import { Blueprint } from "../planner/blueprint.ts";
import { nothingToDo, previewOf } from "../planner/pass-result.ts";
import { storeReads } from "../planner/stored-reads.ts";
import type { Request } from "../requests/request.ts";
import { getRequest, openRequests, updateRequest } from "../requests/request-table.ts";
import { settleRequest } from "../requests/settle.ts";
import {
  ATTEMPT_ROUNDS,
  abandonAttempt,
  blockerOf,
  blockOrFail,
  goToStep,
  goToStepForStatus,
  isPermanentError,
  MAX_TRIES,
  ownedStep,
  stopAfterFaults,
} from "./flow.ts";
import { endOfGrace, mustMakeWay } from "./make-way.ts";

/** How long a step waits for another request's attempt before it leaves the waiting to the state machine. */
const PATIENCE_MILLISECONDS = 2000;
const LOCAL_PATIENCE_MILLISECONDS = 60_000;
const LONGEST_WAIT_SECONDS = 10;

const canShare = ({ kind }: Request): boolean => kind === "forget" || kind === "cleanup";
const isReady = ({ status }: Request): boolean => status === "approved" || status === "running";

async function isLeaderless(ctx: Context, attempt: Attempt): Promise<boolean> {
  if (isAbandoned(ctx, attempt)) return true;
  const leader = await getRequest(ctx, attempt.leader).catch(ignoring("unknown_request"));
  return !leader || !isReady(leader);
}

/** Waits for another request's attempt. All waiters in a process share one poll: hundreds would starve the attempt. */
function waitForAttemptToEnd(ctx: Context, store: string, awaited: Attempt): Promise<void> {
  const { image } = awaited;
  const graceEnd = endOfGrace(ctx, awaited);
  const until = graceEnd > ctx.clock.now() ? graceEnd : ctx.clock.now() + LOCAL_PATIENCE_MILLISECONDS;
  return sharedRun(ctx, `attempt/${store}/${image}`, async () => {
    for await (const _ of polls(ctx.clock, until - ctx.clock.now(), 50)) {
      const { attempt } = await enter(ctx, store);
      if (attempt?.image !== image || (await isLeaderless(ctx, attempt))) return;
    }
  });
}

/** Starts an attempt in the journal, unless one is under way. Returns whichever attempt is then under way. */
async function proposeAttempt(
  ctx: Context,
  { id, store, kind }: Request,
  turn: string,
  suffix: string,
): Promise<Attempt | undefined> {
  const head = await append(ctx, store, ({ attempt, seq }) => {
    if (attempt) return undefined;
    const bucket = kind === "backup" ? "backups" : "content";
    const deadline = ctx.clock.now() + ctx.tuning.attemptMilliseconds;
    return {
      kind: "begin",
      attempt: { bucket, image: `${seq + 1}-${suffix}`, leader: id, turn, owner: ctx.processName, deadline },
    };
  });
  return head.attempt;
}

/**
 * Marks the requests that will share this attempt as running. If a cancellation races with that, only one of the two
 * wins.
 */
async function claimRequests(ctx: Context, leader: Request, image: string): Promise<Request[]> {
  const others = canShare(leader) ? (await openRequests(ctx, leader.store)).filter(canShare).filter(isReady) : [];
  const markRunning = (id: string): Promise<Request> =>
    updateRequest(ctx, id, ({ status, tries }) =>
      status === "approved" ? { status: "running", attempt: image, tries: tries + 1 } : undefined,
    );
  const claim = async (id: string): Promise<Request> => {
    const request = await markRunning(id);
    if (request.status !== "running" || request.attempt === image) return request;
    // It still names an earlier attempt.
    await settleRequest(ctx, id);
    return markRunning(id);
  };
  const requests = await pMap(new Set([leader.id, ...others.map(({ id }) => id)]), claim, { concurrency: 16 });
  return requests.filter(({ attempt }) => attempt === image);
}

/** Lets go of each request whose effect has outgrown its approval, or that has nothing left to do. */
async function releaseIdleClaims(ctx: Context, blueprint: Blueprint, image: string): Promise<void> {
  const all = blueprint.claims;
  const { isWhole } = blueprint;
  const stays = await pMap(
    all,
    async (claim) => {
      const isAuthorized = blueprint.isAuthorized(claim);
      if (isAuthorized && (!isWhole || blueprint.hasWork(claim))) return true;
      const preview = isAuthorized ? undefined : await previewOf(ctx, blueprint, claim);
      const released = await updateRequest(ctx, claim.order.id, (request) => {
        if (request.attempt !== image) return undefined;
        return preview
          ? { status: "awaiting", attempt: undefined, preview }
          : nothingToDo(ctx, blueprint, claim, request);
      });
      if (released.status === "held") await resumeRequest(ctx, released);
      return false;
    },
    { concurrency: 16 },
  );
  blueprint.claims = all.filter((_, index) => stays[index]);
  if (blueprint.claims.length < all.length) blueprint.plan();
}

/** Limits stop additions only: a Forget must work in a store of any size. */
function enforceTotals({ head, inventory, keeps }: Blueprint): void {
  const kept = inventory.rowsWhere(keeps);
  enforce(head.limits, "maxObjects", kept.length, "The number of objects");
  const bytes = sum(kept, (row) => inventory.number(row, FIELD.size) + inventory.number(row, FIELD.documentSize));
  enforce(head.limits, "maxTotalBytes", bytes, "The store's size");
}

/**
 * Aborts the attempt. False if someone else had ended it, in which case objects that its plan found missing may simply
 * have been disposed of.
 */
async function abortOwnAttempt(ctx: Context, store: string, image: string): Promise<boolean> {
  const wasUnderWay = (await enter(ctx, store)).attempt?.image === image;
  await abortAttempt(ctx, store, image);
  return wasUnderWay;
}

/**
 * Writing can meet damage in a part of the base that the plan did not load. A suspect makes the next attempt load all of
 * it, and so account for that damage.
 */
async function distrustBase(ctx: Context, { head, inventory, claims }: Blueprint): Promise<void> {
  const base = inventory.handles("suspect", descriptorKey(liveSite(ctx, head)));
  for (const { order, suspects: earlier } of claims) {
    const suspects = await pinJson(ctx, head.store, [...new Set([...earlier, base])]);
    await updateRequest(ctx, order.id, () => ({ suspects }));
  }
}

async function planAttempt(
  ctx: Context,
  leader: Request,
  image: string,
  lease: Lease,
): Promise<CandidatePlan | undefined> {
  const { store } = leader;
  const candidate = await Candidate.open(ctx, store, image);
  const requests = candidate ? await claimRequests(ctx, leader, image) : [];
  if (!candidate || requests.length === 0) return undefined;
  const blueprint = await Blueprint.load(ctx, candidate.head, requests, { toBuild: true, readsOf: leader.id });
  const { head, inventory } = blueprint;
  await releaseIdleClaims(ctx, blueprint, image);
  // Only the leader's execution drives the attempt, so without it the others start their own.
  if (!blueprint.claims.some(({ order }) => order.id === leader.id)) return undefined;
  await noteTail(ctx, head, inventory, lease);
  await storeReads(ctx, head, leader.id, blueprint.around?.window.reads, lease);
  blueprint.assertGivesUpNothing();
  const blockers = blueprint.blockers();
  if (blockers.length === 0) {
    if (leader.kind === "import") enforceTotals(blueprint);
    return writePlan(candidate, blueprint, lease).catch(async (error: unknown) => {
      if (hasCode(error, "damaged")) await distrustBase(ctx, blueprint);
      throw error;
    });
  }
  const damage = await pinJson(
    ctx,
    store,
    blockers.map((row) => inventory.handle(row)),
  );
  if (!(await abortOwnAttempt(ctx, store, image))) return undefined;
  const blocker = { code: "damaged", category: "failed", image: head.image.name } as const;
  for (const { order } of blueprint.claims) await blockOrFail(ctx, order.id, blocker, damage);
  return undefined;
}

function goToCopy(cursor: Cursor, image: string, { ranges }: CandidatePlan): Cursor {
  const rounds = cursor.rounds + ATTEMPT_ROUNDS;
  return goToStep(cursor, ranges > 0 ? "copy" : "seal", {
    image,
    rounds,
    ranges: Array.from({ length: ranges }, (_, range) => range),
  });
}

/** Plans the attempt that this step has started. It aborts the attempt if no plan results. */
async function leadAttempt(ctx: Context, leader: Request, cursor: Cursor, image: string): Promise<Cursor> {
  const { id, store } = leader;
  try {
    const plan = await leased(ctx, store, (lease) => planAttempt(ctx, leader, image, lease));
    if (plan) return goToCopy(cursor, image, plan);
    await abandonAttempt(ctx, store, image);
  } catch (error) {
    // A failed candidate is never reused: the retry gets a fresh image.
    const wasUnderWay = await abortOwnAttempt(ctx, store, image);
    if (!isPermanentError(error)) throw error;
    if (wasUnderWay) await blockOrFail(ctx, id, blockerOf(error));
  }
  return goToStepForStatus(ctx, cursor);
}

/** Starts an attempt for all of the store's approved requests, plans again, and lays out the candidate. */
export const begin = ownedStep(async (ctx, owned, cursor) => {
  const { id, store } = owned;
  let justRead = owned.status === "running" ? undefined : owned;
  const turn = `${cursor.run}/${cursor.rounds}`;
  const suffix = ctx.random(12).toString("hex");
  for await (const _ of polls(ctx.clock, PATIENCE_MILLISECONDS)) {
    const request = justRead ?? (await settleRequest(ctx, id));
    justRead = undefined;
    if (!isReady(request) || request.run !== cursor.run) return goToStepForStatus(ctx, cursor);
    if (request.status === "approved" && request.tries >= MAX_TRIES) {
      await stopAfterFaults(ctx, request);
      return goToStepForStatus(ctx, cursor);
    }
    // Retry at once with the same suffix. A failed append may have committed, and only this run of the step knows the
    // suffix, so only it can lead that attempt.
    const attempt = await proposeAttempt(ctx, request, turn, suffix).catch(() =>
      proposeAttempt(ctx, request, turn, suffix),
    );
    if (!attempt) continue;
    if (attempt.image.endsWith(suffix)) return leadAttempt(ctx, request, cursor, attempt.image);
    if (attempt.turn === turn) {
      const plan = await (await Candidate.open(ctx, store, attempt.image))?.awaited("plan");
      if (plan) return goToCopy(cursor, attempt.image, plan);
    }
    const mayAbort =
      attempt.leader === id || (await isLeaderless(ctx, attempt)) || (await mustMakeWay(ctx, attempt, request));
    if (mayAbort) await abortAttempt(ctx, store, attempt.image);
    else if (ctx.runsEveryStep) {
      await waitForAttemptToEnd(ctx, store, attempt);
      return goToStepForStatus(ctx, cursor);
    }
  }
  return goToStepForStatus(ctx, cursor, Math.min(Math.ceil(cursor.rounds / 4), LONGEST_WAIT_SECONDS));
});
