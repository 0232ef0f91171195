import pMap from "p-map";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { writeDescriptor } from "../../storage/base/descriptor.ts";
import { noteMetDamage } from "../../storage/image/damage-notes.ts";
import { pinPacks } from "../../storage/image/pool.ts";
import { findDamagedRows } from "../../storage/image/verify-rows.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { abortAttempt, append } from "../../storage/journal/journal.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import { pinJson } from "../../storage/journal/pins.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { AttemptDead, Candidate, type CandidatePlan, type RangeResult, type Sealed } from "../candidate/candidate.ts";
import { CarryOver } from "../candidate/carry-over.ts";
import { concludeAttempt } from "../candidate/conclude.ts";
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
  const [results, blueprint] = await Promise.all([rangeResults(candidate, plan), Blueprint.load(ctx, head, requests)]);
  blueprint.assertGivesUpNothing();
  const suspects = new Set(results.flatMap((result) => result.suspects));
  if (suspects.size > 0) await noteDamage(ctx, blueprint, suspects);

  const carryOver = new CarryOver(candidate, blueprint, lease);
  await carryOver.verifyCatalog(plan.shards);
  await carryOver.reconcile();
  const additions = ctx.hooks.sealing(candidate, blueprint, carryOver);
  await additions.start();
  await additions.catchUp();
  // Integer keys come out in ascending order, whichever range finished first.
  const packs = Object.values<RangeResult["packs"][number]>(
    Object.assign({}, ...results.map((result) => result.packs)),
  );
  const [descriptor, pooled] = await Promise.all([
    writeDescriptor(site, { packs, shards: plan.shards }, lease()),
    pinPacks(ctx, head.store, packs),
  ]);
  const image = { name, descriptor, packs: pooled, objects: plan.objects, bytes: plan.bytes };
  // Conclude before the fence, to keep it short. If no write arrives the result stands, and otherwise the indexes are
  // warm.
  const concludingAt = ctx.clock.now();
  let sealed: Sealed | undefined = await concludeAttempt(ctx, blueprint, image);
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
  await candidate.write("sealed", sealed ?? (await concludeAttempt(ctx, blueprint, image)), lease);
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
