import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { TombstoneChunk } from "../../storage/journal/entry.ts";
import { firstNamedAt } from "../../storage/journal/entry.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinHandles } from "../../storage/journal/pins.ts";
import type { Tombstones } from "../../storage/journal/tombstones.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import type { Claim } from "../planner/claim.ts";

/** The tombstones that say which of the removed revisions were only deleted, or had expired. */
export function causeTombstones(blueprint: Blueprint, isTombstoned: Tombstones): Handle[] {
  const { inventory, claims, causes } = blueprint;
  const forgets = claims.filter(({ roots }) => !roots.cause);
  const forgottenIds = new Set(forgets.flatMap(({ roots }) => roots.names));
  const isForgotten = (row: number): boolean =>
    forgottenIds.has(inventory.nameHandle(row)) || forgets.some(({ effect }) => effect.removed.has(row));
  const mayReturn = (row: number): boolean =>
    inventory.kind(row) === "revision" && !inventory.names.startsWith(row, RESERVED_PREFIX) && !isForgotten(row);
  const ofClaim = (claim: Claim): Handle[] => {
    if (!claim.roots.cause) return blueprint.upgrades(claim);
    const rows = [...claim.effect.removed.keys()].filter(mayReturn);
    const lost = blueprint.barred(claim).filter((handle) => !isTombstoned(handle));
    return [
      ...rows.flatMap((row) => causes.ofDeleted(inventory.handle(row), inventory.nameHandle(row))),
      ...Array.from(new Set(rows.map((row) => inventory.nameHandle(row))), (id) => causes.ofIdWithDeleted(id)),
      ...lost.flatMap((handle) => causes.ofDeleted(handle)),
    ];
  };
  return claims.flatMap(ofClaim);
}

/** Pins what is deleted and still stored after the attempt. The next image gets no markers, so the journal must say. */
export async function pinStillDeleted(
  ctx: Context,
  { head, inventory, claims }: Blueprint,
  tombstones: readonly TombstoneChunk[],
): Promise<Digest | undefined> {
  // A backup leaves the tail in use, so it takes only what no later write can undo.
  const isBackup = head.attempt?.bucket === "backups";
  const deleted = isBackup ? [...inventory.deletedEarlier, ...inventory.tail.namedAsDeleted()] : [...inventory.deleted];
  if (deleted.length === 0) return undefined;
  const isTombstoned = await tombstonesOf(ctx, { ...head, tombstones });
  // A selection goes without a tombstone.
  const isRemoved = (row: number): boolean => claims.some(({ effect }) => effect.removed.has(row));
  const left = deleted.filter((handle) => !isTombstoned(handle) && !inventory.rowsOf([handle]).some(isRemoved));
  return left.length > 0 ? pinHandles(ctx, head.store, left) : undefined;
}

/** The journal's `lastPurge` after the attempt. */
export function lastPurgeOf(blueprint: Blueprint, image: string): number | undefined {
  const purges = blueprint.claims.some((claim) => claim.roots.cause === "deleted" && blueprint.hasWork(claim));
  return purges ? firstNamedAt(image) : blueprint.head.lastPurge;
}
