import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { ROOT } from "../../storage/catalog/graph.ts";
import { pin, pinHandles, pinJson } from "../../storage/journal/pins.ts";
import { heldBlocker, withPass } from "../requests/add-pass.ts";
import type { Preview, Request, Result } from "../requests/request.ts";
import type { Blueprint } from "./blueprint.ts";
import type { Claim } from "./claim.ts";
import { effectHandles, heldBackRows } from "./effect.ts";
import { announcementsOf } from "./erased-people.ts";

export async function previewOf(ctx: Context, blueprint: Blueprint, claim: Claim): Promise<Preview> {
  const { head, inventory } = blueprint;
  return {
    effect: await pin(ctx, head.store, effectHandles(inventory, claim).bytes),
    counts: blueprint.counts(claim),
    at: ctx.clock.now(),
    holds: head.holds,
    unfinished: blueprint.unfinished(claim),
  };
}

function pinKeepers(ctx: Context, blueprint: Blueprint, claim: Claim): Promise<Digest> {
  const { head, holds } = blueprint;
  const { effect } = claim;
  const anyMayKeep = announcementsOf(blueprint, claim).heldOutside.length > 0;
  const keepers = new Set(heldBackRows(effect).map(effect.heldBy));
  const ids = holds.map(({ id }) => id).filter((id) => anyMayKeep || keepers.has(id));
  return pinJson(ctx, head.store, ids);
}

async function pinHeldBack(
  ctx: Context,
  { head, inventory }: Blueprint,
  { effect }: Claim,
): Promise<Result["heldBack"]> {
  const pinRows = (rows: number[]): Promise<Digest> =>
    pinHandles(
      ctx,
      head.store,
      rows.map((row) => inventory.handle(row)),
    );
  const rows = heldBackRows(effect);
  // What is held keeps its dependencies, so every other row derives from one of these roots.
  const [items, roots] = await Promise.all([
    pinRows(rows),
    pinRows(rows.filter((row) => effect.reach.get(row) === ROOT)),
  ]);
  return { items, roots };
}

/** What a pass does for one request. It must be worked out before the data is removed. */
export async function resultOf(ctx: Context, blueprint: Blueprint, claim: Claim, generation: number): Promise<Result> {
  const { head } = blueprint;
  const counts = blueprint.counts(claim);
  const [people, keptBy, heldBack] = await Promise.all([
    pinPeople(ctx, blueprint, claim),
    counts.held > 0 ? pinKeepers(ctx, blueprint, claim) : undefined,
    counts.held > 0 ? pinHeldBack(ctx, blueprint, claim) : undefined,
  ]);
  return {
    seq: head.seq,
    lastPurge: head.lastPurge,
    at: ctx.clock.now(),
    generationBefore: head.generation,
    generation,
    counts,
    evidence: blueprint.evidence(claim),
    unfinished: blueprint.unfinished(claim),
    holds: head.holds,
    keptBy,
    heldBack,
    people,
  };
}

/**
 * The changes to a Forget that has nothing to remove. It goes straight to disposal, because an earlier Forget's dead
 * image may still hold its data. If it was held and still is, it goes back to waiting, and no receipt is signed.
 */
export async function nothingToDo(
  ctx: Context,
  blueprint: Blueprint,
  claim: Claim,
  request: Request,
): Promise<Partial<Request>> {
  const { generation, holds } = blueprint.head;
  const idle = { attempt: undefined, tries: 0 };
  if (request.results.length > 0 && blueprint.counts(claim).held > 0) {
    const keptBy = await pinKeepers(ctx, blueprint, claim);
    return {
      ...idle,
      status: "held",
      blocker: heldBlocker({ holds, keptBy, unfinished: blueprint.unfinished(claim) }),
    };
  }
  const results = await withPass(ctx, request, await resultOf(ctx, blueprint, claim, generation));
  return { ...idle, status: "disposing", results };
}

/** Pins what a pass does to each person. It can only be worked out while their data is still there. */
async function pinPeople(ctx: Context, blueprint: Blueprint, claim: Claim): Promise<Digest | undefined> {
  const people = await blueprint.people(ctx, claim);
  return people && pinJson(ctx, blueprint.head.store, people);
}
