import pMap from "p-map";
import { sum } from "../../kernel/common/collections.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { writeDescriptor } from "../../storage/base/descriptor.ts";
import { noteMetDamage } from "../../storage/image/damage-notes.ts";
import { pinLetGo } from "../../storage/image/pool.ts";
import { findDamagedRows } from "../../storage/image/verify-rows.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { abortAttempt, append } from "../../storage/journal/journal.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import { pinJson } from "../../storage/journal/pins.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { AttemptDead, Candidate, type CandidatePlan, type RangeResult, type Sealed } from "../candidate/candidate.ts";
import { CarryOver } from "../candidate/carry-over.ts";
import { concludeAttempt } from "../candidate/conclude.ts";
import { completeBase } from "../candidate/draft-base.ts";
import { PlacedRows } from "../candidate/placed-rows.ts";
import { PoolWriter } from "../candidate/pool-writer.ts";
import { Blueprint } from "../planner/blueprint.ts";
import { damageHandle } from "../planner/intake.ts";
import { getRequest, updateRequest } from "../requests/request-table.ts";
import { blockerOf, blockOrFail, goToStep, goToStepForStatus, isPermanentError, ownedStep } from "./flow.ts";

/** Catching up goes on until a round finds this few writes, so that the fence is short. */
const FEW_WRITES = 32;
const MAX_CATCH_UPS = 6;

/** Finds which records of the suspect objects are damaged, and notes them for the next attempt to act on. */
async function noteDamage(ctx: Context, { inventory, claims, head }: Blueprint, suspects: Set<string>): Promise<never> {
  const isSuspect = (row: number): boolean =>
    !inventory.lost.has(row) &&
    (suspects.has(inventory.container(row).key) ||
      (inventory.isExternal(row) && suspects.has(inventory.locate(row).blob ?? "")));
  const rows = await findDamagedRows(ctx, inventory, inventory.rowsWhere(isSuspect));
  await noteMetDamage(ctx, inventory, rows);
  const distrusted = [...suspects].map((key) => inventory.handles("suspect", key));
  for (const { order, damage: known, suspects: earlier } of claims) {
    // The next attempt judges a backup's damage, which its caller may have accepted.
    const isForeign = (row: number): boolean => inventory.container(row).site.prefix !== liveSite(ctx, head).prefix;
    const foreign = order.source?.kind === "staged" ? rows.find(isForeign) : undefined;
    if (foreign !== undefined) throw invalid("damaged_source", `${inventory.container(foreign).key} is damaged.`);
    const damage = await pinJson(ctx, head.store, [...known, ...rows.map((row) => damageHandle(inventory, row))]);
    const pinnedSuspects = await pinJson(ctx, head.store, [...earlier, ...distrusted]);
    await updateRequest(ctx, order.id, () => ({ damage, suspects: pinnedSuspects }));
  }
  throw new AttemptDead("The source did not give the planned bytes.");
}

/** Closes the store to writers. `allowance` extends the deadline by the time needed to plan again, for huge effects. */
async function fenceStore({ ctx, head, name }: Candidate, allowance: number): Promise<JournalEntry> {
  const fenced = await append(ctx, head.store, ({ attempt, phase }) => {
    if (attempt?.image !== name || phase !== "open") return undefined;
    return {
      kind: "fence",
      phase: "fenced",
      attempt: { ...attempt, deadline: ctx.clock.now() + ctx.tuning.fenceMilliseconds + allowance },
    };
  });
  if (fenced.attempt?.image !== name) throw new AttemptDead("The attempt has ended.");
  return fenced;
}

async function rangeResults(candidate: Candidate, { ranges }: CandidatePlan): Promise<RangeResult[]> {
  const read = async (_: unknown, range: number): Promise<RangeResult> =>
    (await candidate.read(`result-${range}`)).value;
  return pMap(Array.from({ length: ranges }), read, { concurrency: 16 });
}

async function sealCandidate(candidate: Candidate, lease: Lease): Promise<void> {
  const { ctx, head, name, site } = candidate;
  const { value: plan } = await candidate.read("plan");
  if (plan.holds !== head.holds) throw new AttemptDead("The holds have changed.");
  const requests = await pMap(plan.requests, (id) => getRequest(ctx, id), { concurrency: 16 });
  if (requests.some(({ attempt }) => attempt !== name)) throw new AttemptDead("A request has left the attempt.");
  const results = await rangeResults(candidate, plan);
  const suspects = new Set(results.flatMap((result) => result.suspects));
  // A base that was built anew starts a lineage, and can be compared only with the whole of the live image.
  const isNewLineage = plan.base.lineage === name;
  const blueprint = await Blueprint.load(ctx, head, requests, {
    whole: isNewLineage || suspects.size > 0,
    readsOf: head.attempt?.leader,
  });
  blueprint.assertGivesUpNothing();
  if (suspects.size > 0) await noteDamage(ctx, blueprint, suspects);

  const built = await completeBase(new PoolWriter(candidate, lease), plan, results);
  // Asked first: if it threw among the calls below, nobody would await the one that had started.
  const signal = lease();
  const [placed, descriptor] = await Promise.all([
    PlacedRows.read(candidate, blueprint.inventory, built, !isNewLineage),
    writeDescriptor(site, built, signal),
  ]);
  const carryOver = new CarryOver(candidate, blueprint, placed, lease);
  await carryOver.reconcile();
  const additions = ctx.hooks.sealing(candidate, blueprint, carryOver);
  await additions.start();
  await additions.catchUp();

  const objects = sum(built.runs, ({ rows }) => rows);
  const bytes = sum(built.runs, (run) => run.packedBytes + run.largePayloadBytes);
  const image = { name, descriptor, objects, bytes, allReadSince: plan.allReadSince };
  const replaced = { dead: head.image, kept: [image], isDoubtful: isNewLineage };
  const letGo = site.bucket === "content" ? await pinLetGo(ctx, head, "content", replaced) : undefined;
  const verified = { image, letGo, bytesRead: plan.bytesRead };
  // Conclude before the fence, to keep it short. If no write arrives the result stands, and otherwise the indexes are
  // warm.
  const concludingAt = ctx.clock.now();
  let sealed: Sealed | undefined = await concludeAttempt(ctx, blueprint, verified);
  const concluding = ctx.clock.now() - concludingAt;
  const catchUp = async (entry?: JournalEntry): Promise<number> => {
    const late = await carryOver.catchUp(entry);
    if (late === 0) return late;
    sealed = undefined;
    await additions.catchUp();
    return late;
  };
  // A backup replaces nothing, so it keeps no writer waiting.
  if (site.bucket === "content") {
    for (let round = 0; round < MAX_CATCH_UPS && (await catchUp()) > FEW_WRITES; round++);
    await candidate.write("carried", [...blueprint.inventory.tailKeys], lease);
    await catchUp(await fenceStore(candidate, 3 * concluding));
  }
  await candidate.write("sealed", sealed ?? (await concludeAttempt(ctx, blueprint, verified)), lease);
}

/** Lets only one run of this step seal the candidate. A late second run could add to an image that is already live. */
async function sealOnce(ctx: Context, store: string, image: string, lease: Lease): Promise<boolean> {
  const candidate = await Candidate.open(ctx, store, image);
  if (!candidate) return false;
  const sealer = ctx.random(12).toString("hex");
  await candidate.write("sealer", sealer, lease);
  if ((await candidate.read("sealer")).value === sealer) await sealCandidate(candidate, lease);
  else if (!(await candidate.awaited("sealed"))) throw new AttemptDead("An earlier delivery did not finish.");
  return true;
}

/** Checks the candidate against a fresh plan, carries the late writes over, and fences the store for the last few. */
export const seal = ownedStep(async (ctx, { id, store }, cursor) => {
  try {
    if (await leased(ctx, store, (lease) => sealOnce(ctx, store, cursor.image, lease)))
      return goToStep(cursor, "retire");
  } catch (error) {
    // Abort at once, because writers may be waiting at the fence.
    await abortAttempt(ctx, store, cursor.image);
    if (!isPermanentError(error)) throw error;
    await blockOrFail(ctx, id, blockerOf(error));
  }
  return goToStepForStatus(ctx, cursor);
});
