import pMap from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import type { Inherited } from "../../storage/journal/entry.ts";
import { type ForgottenSaves, keepForgottenSaves } from "../../storage/journal/forgotten-saves.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pin, pinHandles, pinJson } from "../../storage/journal/pins.ts";
import { addTombstones, tombstonesOf } from "../../storage/journal/tombstones.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import type { Claim } from "../planner/claim.ts";
import { tombstonesOfRows } from "../planner/effect.ts";
import { announcementsOf, endsGeneration } from "../planner/erased-people.ts";
import { intakeResult } from "../planner/intake-outcome.ts";
import { supersededByLostSaves } from "../planner/lost-saves.ts";
import { resultOf } from "../planner/pass-result.ts";
import { namesInUseAgain, peopleTombstones } from "../planner/people-tombstones.ts";
import { newestSaves, supersededHandles } from "../planner/superseded.ts";
import type { Result } from "../requests/request.ts";
import type { Sealed } from "./candidate.ts";
import { causeTombstones, lastPurgeOf, pinStillDeleted } from "./conclude-deletes.ts";
import { pinInputs } from "./surviving-inputs.ts";

function newTombstones(blueprint: Blueprint, saves: ForgottenSaves): Handle[] {
  const { inventory, claims, merge, keeps, endings } = blueprint;
  const removed = claims.flatMap(({ effect }) => tombstonesOfRows(inventory, effect.removed.keys()));
  // A writer may have saved the same revision while the restore ran.
  const leftOut = merge?.buried.filter(([object]) => inventory.byHandle.first(object) === undefined) ?? [];
  const inUse = namesInUseAgain(inventory, merge);
  const buried = leftOut.flat().filter((handle) => !inUse.has(handle));
  const absent = claims.flatMap((claim) => blueprint.barred(claim));
  const people = peopleTombstones(inventory, endings, claims, merge);
  const prefixes = claims.flatMap(({ roots, effect }) => (effect.removed.size > 0 && roots.prefixes) || []);
  const names = [...people, ...prefixes.map(({ handle }) => handle)];
  return [...absent, ...names, ...removed.flat(), ...buried, ...supersededHandles(inventory, saves, keeps)];
}

async function pinInherited(ctx: Context, { head, inventory, merge }: Blueprint): Promise<Inherited[] | undefined> {
  if (!merge?.inherited.length) return undefined;
  return pMap(merge.inherited, async ({ rows, since }) => {
    const handles = rows.map((row) => inventory.handle(row));
    return { rows: await pinHandles(ctx, head.store, handles), since };
  });
}

/** Pins the tombstones and each request's result. They count only once `retire` names them. */
export async function concludeAttempt(
  ctx: Context,
  blueprint: Blueprint,
  { image, letGo, bytesRead }: Pick<Sealed, "image" | "letGo"> & { bytesRead: number },
): Promise<Sealed> {
  const { head, inventory, claims, merge } = blueprint;
  const generation = head.generation + (claims.some((claim) => endsGeneration(blueprint, claim)) ? 1 : 0);
  const { name, descriptor, objects, bytes, allReadSince } = image;
  const keys = packRemovedKeys(inventory, claims);
  const removedKeys = keys.length > 0 ? sha256(keys) : undefined;
  const lastPurge = lastPurgeOf(blueprint, name);
  const shared = {
    lastPurge,
    ...(await intakeResult(ctx, blueprint)),
    removedKeys,
    verified: { image: name, descriptor, objects, bytes, bytesRead, allReadSince },
  };
  const entryOf = async (claim: Claim): Promise<[string, Result]> => [
    claim.order.id,
    {
      ...(await resultOf(ctx, blueprint, claim, generation)),
      ...shared,
      inputs: await pinInputs(ctx, blueprint, claim),
      announced: announcementsOf(blueprint, claim).announced.length || undefined,
    },
  ];
  const results = await pMap(claims, entryOf, { concurrency: 32 });
  const saves: ForgottenSaves = new Map();
  for (const { effect } of claims) newestSaves(inventory, effect.removed.keys(), saves);
  const isBackup = head.attempt?.bucket === "backups";
  // A restore marks nothing as superseded by a lost save: its job is to bring back older values, and it reports the
  // loss.
  const superseded = claims[0]?.order.kind === "restore" ? [] : await supersededByLostSaves(ctx, blueprint);
  const causes = causeTombstones(blueprint, await tombstonesOf(ctx, head));
  const [tombstones, outcome, inherited] = await Promise.all([
    addTombstones(
      ctx,
      head,
      isBackup ? [] : newTombstones(blueprint, merge?.supersedes ?? saves).concat(superseded, causes),
    ),
    pinJson(ctx, head.store, Object.fromEntries(results)),
    pinInherited(ctx, blueprint),
    removedKeys && pin(ctx, head.store, keys),
    keepForgottenSaves(ctx, head.store, merge && !isBackup ? merge.buriedSaves : saves),
  ]);
  const leavesOut = (merge?.forgotten ?? 0) > 0;
  const deleted = await pinStillDeleted(ctx, blueprint, tombstones);
  return { image, letGo, generation, tombstones, deleted, lastPurge, holds: head.holds, outcome, leavesOut, inherited };
}

/** The keys of the removed artifacts, packed. They are left unsorted, because writers may be waiting at the fence. */
function packRemovedKeys(graph: Graph, claims: readonly Claim[]): Buffer {
  const rows = new Set(claims.flatMap(({ effect }) => [...effect.removed.keys()]));
  // What is lost may have been an artifact, and its copies outside are still whole.
  const artifacts = [...rows].filter((row) => graph.kind(row) === "revision" || graph.kind(row) === "lost");
  return Buffer.from(artifacts.map((row) => graph.handle(row)).join(""), "hex");
}
