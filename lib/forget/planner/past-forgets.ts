import pMap from "p-map";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Reach } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { firstNamedAt, type Inherited, type JournalEntry } from "../../storage/journal/entry.ts";
import { pinnedHandles, pinnedJson } from "../../storage/journal/pins.ts";
import { isFirstAdmission } from "../../store/person-records/record.ts";
import type { Request, Result, Taken } from "../requests/request.ts";
import { isDeletionPass } from "../requests/request.ts";
import { everyRequest } from "../requests/request-table.ts";
import type { StoredRoots } from "../requests/roots.ts";
import { settleRequest } from "../requests/settle.ts";
import { type Effect, planEffect, startOf } from "./effect.ts";
import type { HeldBy } from "./held-rows.ts";

// Tombstones name only what a Forget found. A copy can hold more that its roots cover, because the store had lost it
// by then. So the roots are applied to each of the store's own copies that is older than they are.

/** In place of the id of a hold. */
const HELD_BACK = "held-back";
const UNAPPROVED = "unapproved";

/** What one past Forget makes of a copy. */
export interface PastEffect extends Pick<Effect, "reach" | "removed" | "people"> {
  readonly roots: StoredRoots;
  /** When it took effect. */
  readonly at: number;
  /** What the request itself still waits for, or was cancelled to keep. */
  readonly heldBack: ReadonlyMap<number, unknown>;
}

/** Whether a copy was taken before a pass took effect. `undefined` if neither the journal nor a clock can say. */
export function isOlder(taken: Taken, { seq, at, generation, verified }: Result): boolean | undefined {
  if (taken.generation !== generation) return taken.generation < generation;
  const effectiveSeq = seq ?? (verified && firstNamedAt(verified.image));
  // Equal numbers count as not older: the pass then saw everything that the copy holds. So no clock is needed for a
  // tie.
  if (taken.seq !== undefined && effectiveSeq !== undefined) return taken.seq < effectiveSeq;
  return taken.at === undefined ? undefined : taken.at < at;
}

/** The Forgets that have taken effect. One for deleted items takes only what it names, so its tombstones say it all. */
export async function pastForgets(ctx: Context, { store }: JournalEntry): Promise<Request[]> {
  const forgets = (await everyRequest(ctx, store)).filter(
    (request) => request.kind === "forget" && !isDeletionPass(request),
  );
  const settle = (request: Request): Request | Promise<Request> =>
    request.status === "running" ? settleRequest(ctx, request.id) : request;
  return (await pMap(forgets, settle, { concurrency: 16 })).filter(({ results }) => results.length > 0);
}

async function effectOn(
  ctx: Context,
  copy: Inventory,
  taken: Taken,
  { store, roots: pin, results, approval }: Request,
  legalHolds: HeldBy,
): Promise<PastEffect | undefined> {
  const [first, last] = [results[0], results.at(-1)];
  if (!first || !last || pin === undefined || isOlder(taken, last) === false) return undefined;
  const stored = await pinnedJson<StoredRoots>(ctx, store, pin);
  const roots = taken.hasTimes ? stored : { ...stored, saved: undefined };
  const pinnedRows = async (digest: Digest | undefined): Promise<number[]> =>
    digest === undefined ? [] : copy.rowsOf([...(await pinnedHandles(ctx, store, digest))]);
  const seen = approval?.effect ? await pinnedHandles(ctx, store, approval.effect) : undefined;
  const { rows: all, people: named } = startOf(copy, roots, seen);
  const startRows = async (): Promise<readonly number[]> => {
    const older = isOlder(taken, first);
    if (older) return all;
    if (older === false) {
      const held = await pinnedRows(first.heldBack?.roots);
      // The store could not read an object that it held back, but the copy may have what was in it.
      const isPartlyUnknown = held.some((row) => copy.kind(row) === "lost");
      const unseen = isPartlyUnknown ? all.filter((row) => copy.clockTime(row) <= first.at) : [];
      return [...held, ...unseen];
    }
    // The copy's age is unknown. A person's first record must predate the Forget, since a readmission makes a different
    // one.
    return named.flat().filter((row) => isFirstAdmission(copy, row));
  };
  const start = await startRows();
  if (start.length === 0) return undefined;
  const kept = copy.closure(await pinnedRows(last.heldBack?.items));
  // A request that found nothing ended without an approver, and so may remove nothing.
  const heldBy: HeldBy = (row) => legalHolds(row) ?? (kept.has(row) ? HELD_BACK : approval ? undefined : UNAPPROVED);
  const { reach, removed, people } = planEffect(ctx.hooks.planning, copy, roots, heldBy, {
    rows: start,
    people: named,
  });
  // Request format 1 did not note what it held back.
  const isUntold = last.counts.held > 0 && !last.heldBack;
  const heldRoots = new Set(await pinnedRows(last.heldBack?.roots));
  // Its next pass also asks about anyone who has been merged with a person whom it held back.
  const stillHeld = named.filter((rows) => rows.some((row) => heldRoots.has(row)));
  const heldBack = isUntold ? reach : copy.cascade([...heldRoots, ...stillHeld.flat()]);
  return { reach, removed, people, roots, at: first.at, heldBack };
}

function limitedTo(rows: ReadonlySet<number>, effect: PastEffect): PastEffect {
  const among = (reach: Reach): Reach => new Map([...reach].filter(([row]) => rows.has(row)));
  const people = effect.people.map((each) => each.filter((row) => rows.has(row)));
  return { ...effect, reach: among(effect.reach), removed: among(effect.removed), people };
}

export async function pastEffects(
  ctx: Context,
  store: string,
  forgets: readonly Request[],
  copy: Inventory,
  taken: Taken,
  legalHolds: HeldBy,
): Promise<PastEffect[]> {
  const effects = await pMap(forgets, (request) => effectOn(ctx, copy, taken, request, legalHolds), {
    concurrency: 16,
  });
  const found = effects.filter((effect) => effect !== undefined);
  for (const { rows: pin, since } of taken.inherited ?? []) {
    const rows = new Set(copy.rowsOf([...(await pinnedHandles(ctx, store, pin))]));
    const earlier = await pastEffects(ctx, store, forgets, copy, { ...since, hasTimes: true }, legalHolds);
    for (const effect of earlier) found.push(limitedTo(rows, effect));
  }
  return found;
}

/** Groups rows of a managed backup by the age of the backup that first had them. */
export async function byOrigin(
  ctx: Context,
  store: string,
  backup: Inventory,
  { generation, seq, at, inherited = [] }: Taken & Inherited["since"],
  rows: readonly number[],
): Promise<{ rows: number[]; since: Inherited["since"] }[]> {
  const origins = await pMap(inherited, async ({ rows: pin, since }) => ({
    handles: await pinnedHandles(ctx, store, pin),
    since,
  }));
  const own = { generation, seq, at };
  const sinceOf = (row: number): Inherited["since"] =>
    origins.find(({ handles }) => handles.has(backup.handle(row)))?.since ?? own;
  return Array.from(groupBy(rows, sinceOf), ([since, group]) => ({ rows: group, since }));
}
