import { replacePreview } from "../../forget/control/shown.ts";
import type { Blueprint } from "../../forget/planner/blueprint.ts";
import type { Order } from "../../forget/planner/claim.ts";
import { withDraft } from "../../forget/planner/draft.ts";
import { effectHandles, itemHandle, itemRows } from "../../forget/planner/effect.ts";
import { announcementsOf, endsGeneration } from "../../forget/planner/erased-people.ts";
import { previewOf } from "../../forget/planner/pass-result.ts";
import { othersCaughtUp } from "../../forget/planner/people-effects.ts";
import { resolveRoots } from "../../forget/planner/resolve-roots.ts";
import { type ItemName, itemNameOf } from "../../forget/requests/named-item.ts";
import { summarize } from "../../forget/requests/person-outcome.ts";
import { ensureReconciled } from "../../forget/requests/reconcile.ts";
import { hasEnded } from "../../forget/requests/request.ts";
import { getRequest } from "../../forget/requests/request-table.ts";
import type { Roots, StoredRoots } from "../../forget/requests/roots.ts";
import { at } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { ROOT } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { unansweredIn } from "../access-requests/unanswered.ts";
import { outsideOf } from "../outside/outstanding.ts";
import type * as schemas from "./schemas.ts";

type ExplainedItem = Inferred<typeof schemas.explainedItem>;

/** An effect by name. It is worked out from the live image each time, and never stored. */
export type Explanation = Inferred<typeof schemas.explanation>;

export interface ExplainOptions {
  /** The most entries in any one list. */
  readonly limit?: number | undefined;
}

function damageOf(inventory: Inventory, row: number): ItemName & { key: string } {
  if (inventory.lost.has(row)) return { ...itemNameOf(inventory, row), key: inventory.name(row) };
  const { blob, key } = inventory.locate(row);
  return { ...itemNameOf(inventory, row), key: blob ?? key };
}

async function explain(
  ctx: Context,
  blueprint: Blueprint,
  { limit = Infinity }: ExplainOptions = {},
): Promise<Explanation> {
  const { inventory, head } = blueprint;
  const claim = at(blueprint.claims, 0);
  if (claim.roots.subjects) await blueprint.loadAncestors();
  const { reach, removed } = claim.effect;
  const worked = takingTurns(ctx.clock);
  /** Each step takes time for every reached row, so other calls get a turn before it. */
  const inTurn = async <T>(step: () => T): Promise<T> => {
    await worked(reach.size);
    return step();
  };
  let truncated = false;
  const cut = <Row>(rows: Row[]): Row[] => {
    truncated ||= rows.length > limit;
    return rows.slice(0, limit);
  };
  const references = (rows: number[]): Reference[] =>
    cut(rows).map((row) => ({ id: inventory.name(row), revision: inventory.digest(row) }));
  const gone = await inTurn(() => itemRows(inventory, removed.keys()));
  const names = (kind: string): string[] =>
    cut(gone.filter((row) => inventory.kind(row) === kind))
      .map((row) => inventory.name(row))
      .sort(compareUtf8);
  // Breadth-first order puts each item after the one that leads to it, so a cut list has whole paths.
  const rows = cut(itemRows(inventory, reach.keys()));
  const indexOf = new Map(rows.map((row, index) => [row, index]));
  const items = rows.map(
    (row): ExplainedItem => ({
      ...itemNameOf(inventory, row),
      size: inventory.number(row, FIELD.size),
      via: indexOf.get(reach.get(row) ?? ROOT) ?? null,
      held: !removed.has(row),
      heldBy: claim.effect.heldBy(row),
      added:
        claim.order.approval?.effect !== undefined && !claim.seen.has(itemHandle(claim.effect.rule, inventory, row)),
    }),
  );
  const stays = await inTurn(() => blueprint.stays(claim));
  const artifacts = references(gone.filter((row) => inventory.kind(row) === "revision"));
  const { subjects } = claim.roots;
  const others = subjects && (await inTurn(() => othersCaughtUp(inventory, reach)));
  const [unanswered, outside] = await Promise.all([
    unansweredIn(ctx, head.store, inventory, claim.effect),
    outsideOf(ctx, head.store, head.generation),
  ]);
  const retires = endsGeneration(blueprint, claim) && blueprint.hasWork(claim);
  const replacesBackups =
    removed.size > 0 || retires || (reach.size === 0 && (await blueprint.hasRootInBackup(ctx, claim)));
  return {
    store: head.store,
    generation: head.generation,
    effect: await inTurn(() => sha256(effectHandles(inventory, claim).bytes)),
    counts: await inTurn(() => blueprint.counts(claim, stays)),
    removed: {
      artifacts: artifacts.sort((a, b) => compareUtf8(a.revision, b.revision)),
      selections: names("selection"),
      streams: names("decision"),
    },
    items,
    stays: { shared: references(stays.shared), siblings: references(stays.siblings) },
    damaged: cut(blueprint.blockers()).map((row) => damageOf(inventory, row)),
    backups: replacesBackups ? head.backups.map(({ image }) => image.name) : [],
    evidence: blueprint.evidence(claim),
    heldRedacts: blueprint.heldRedacts(claim) || undefined,
    outside,
    announced: (retires && announcementsOf(blueprint, claim).announced.length) || undefined,
    people: (await blueprint.people(ctx, claim))?.map((person) => summarize([person])),
    others: others && { people: others.people, revisions: others.rows.length, items: references(others.rows) },
    unanswered: unanswered.length > 0 ? cut(unanswered) : undefined,
    truncated,
  };
}

async function explainRoots(
  ctx: Context,
  store: string,
  roots: StoredRoots,
  options?: ExplainOptions,
): Promise<Explanation> {
  // The explanation lists open requests, and the check that comes before that need not wait for the plan.
  const [explanation] = await Promise.all([
    withDraft(ctx, store, { id: "", kind: "forget", roots }, (blueprint) => explain(ctx, blueprint, options)),
    ensureReconciled(ctx, store),
  ]);
  return explanation;
}

/** What a Forget of these roots would do now. */
export async function previewForget(
  ctx: Context,
  store: string,
  roots: Roots,
  options?: ExplainOptions,
): Promise<Explanation> {
  return explainRoots(ctx, store, await resolveRoots(ctx, store, roots), options);
}

/** What a request would do now. One that awaits approval is brought up to date, so this `effect` can be approved. */
export async function explainRequest(ctx: Context, id: string, options?: ExplainOptions): Promise<Explanation> {
  const request = await getRequest(ctx, id);
  if (request.kind !== "forget" && !request.damage)
    throw conflict("wrong_kind", `Request ${id} is a ${request.kind}, which has no effect to show.`);
  const order: Order = {
    ...request,
    kind: "forget",
    ...(hasEnded(request) && { roots: undefined, results: [] }),
  };
  return withDraft(ctx, request.store, order, async (blueprint) => {
    const explanation = await explain(ctx, blueprint, options);
    if (request.status === "awaiting" && request.preview?.effect !== explanation.effect) {
      await replacePreview(ctx, request, await previewOf(ctx, blueprint, at(blueprint.claims, 0)));
    }
    return explanation;
  });
}
