import { decodeJwt } from "jose/jwt/decode";
import pMap from "p-map";
import { signJws } from "../../kernel/access/sign-jws.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { HOUR } from "../../kernel/common/time.ts";
import { codeOf, conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { markDue } from "../../storage/due-index.ts";
import { enter } from "../../storage/journal/gate.ts";
import { isSkipped } from "./outlook.ts";
import { expiresAnything, versionsOf } from "./policy.ts";
import type * as schemas from "./schemas.ts";
import { type RetentionSurvey, surveyRetention } from "./survey.ts";
import { lastRound, plannedVisit, RETENTION_JOB, visitSoon } from "./visits.ts";
import { CHECK_FAILURES } from "./vocabulary.ts";

export const CHECK_TYPE = "forgetgate-retention-check+jwt";

/** Long enough for one missed sweep, and for the next one's replacement. */
const GRACE = 3 * HOUR;

/** What is signed: counts, times and codes. */
interface CheckEvidence extends Omit<Inferred<typeof schemas.signedCheck>, "jws"> {
  readonly format: 1;
  readonly check: "retention_in_force";
}

export type SignedCheck = CheckEvidence & { readonly jws: string };

type CheckFindings = Omit<CheckEvidence, "format" | "check" | "store" | "at" | "passed">;

const checksOf = (store: string): string => `retention/checks/${store}/`;

/** Makes sure that the sweep will come in time. True if the table had no visit planned at all. */
async function mendSchedule(ctx: Context, store: string, { due, next }: RetentionSurvey): Promise<boolean> {
  const { at } = await plannedVisit(ctx, store);
  const isTimely = at !== undefined && at <= next && due.every(({ standing }) => standing === "needed");
  await (isTimely ? markDue(ctx, RETENTION_JOB, store, at) : visitSoon(ctx, store));
  return at === undefined;
}

async function examine(ctx: Context, store: string, now: number): Promise<CheckFindings | undefined> {
  const head = await enter(ctx, store);
  const [version] = await versionsOf(ctx, head, 1);
  if (!version || !expiresAnything(version.policy)) return undefined;
  const found = await surveyRetention(ctx, store, version.policy, now);
  const lastSweepAt = await lastRound(ctx, "sweep");
  const isStale = (...times: number[]): boolean => now - Math.max(version.at, ...times) > GRACE;
  // Nothing is overdue just after a change of holds, since the sweep has had no time to act on a release.
  const releasedAt = head.kind === "holds" ? head.at : 0;
  const overdue = found.due.filter((item) => !isSkipped(item) && isStale(item.dueAt, releasedAt));
  const applies = {
    overdue: overdue.length > 0,
    sweep_stopped: isStale(lastSweepAt ?? 0),
    schedule_lost: await mendSchedule(ctx, store, found),
    unreadable: false,
  };
  return {
    failures: CHECK_FAILURES.filter((failure) => applies[failure]),
    policy: head.retention,
    lastSweepAt,
    overdue: overdue.length,
    oldestDueAt: overdue[0]?.dueAt,
    skipped: found.due.filter(isSkipped).length,
  };
}

async function attest(ctx: Context, store: string, at: number, findings: CheckFindings): Promise<SignedCheck> {
  const passed = findings.failures.length === 0;
  const evidence: CheckEvidence = { format: 1, check: "retention_in_force", store, at, passed, ...findings };
  const jws = await signJws(ctx.keys, CHECK_TYPE, evidence);
  const key = `${checksOf(store)}${String(at).padStart(16, "0")}-${ctx.random(4).toString("hex")}`;
  await ctx.witness.put(key, Buffer.from(jws), { ifAbsent: true });
  ctx.log(passed ? "retention_in_force" : "retention_check_failed", { store, code: findings.failures[0] });
  return { ...evidence, jws };
}

/** Looks at the store itself, not at what the sweep remembers, and keeps signed evidence in the witness. */
export async function checkStore(ctx: Context, store: string): Promise<SignedCheck> {
  const now = Math.floor(ctx.clock.now());
  const findings = await examine(ctx, store, now);
  if (findings) return attest(ctx, store, now, findings);
  throw conflict("no_retention", `Store ${store} has no period, so there is nothing to check.`, {
    next: `forgetgate retention set ${store} --help`,
  });
}

/** As `checkStore`, for the schedule: a store that cannot be read fails its check. */
export async function checkOnSchedule(ctx: Context, store: string): Promise<undefined> {
  const now = Math.floor(ctx.clock.now());
  const unreadable = (error: unknown): CheckFindings => ({ failures: ["unreadable"], code: codeOf(error) });
  const findings = await examine(ctx, store, now).catch(unreadable);
  if (findings) await attest(ctx, store, now, findings);
}

/** Newest first. */
export async function listChecks(ctx: Context, store: string, limit: number): Promise<SignedCheck[]> {
  await enter(ctx, store);
  const read = async ({ key }: { key: string }): Promise<SignedCheck[]> => {
    const jws = (await ctx.witness.get(key))?.toString();
    return jws ? [{ ...decodeJwt<CheckEvidence>(jws), jws }] : [];
  };
  const newest = (await ctx.witness.list(checksOf(store))).slice(-limit).reverse();
  return (await pMap(newest, read, { concurrency: 16 })).flat();
}
