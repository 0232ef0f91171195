import pMap from "p-map";
import type { Context } from "../../kernel/ports/context.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { noteIncomplete } from "../../storage/image/damage-notes.ts";
import { isOutlineWhole } from "../../storage/image/outline.ts";
import { pinLetGo } from "../../storage/image/pool.ts";
import type { Change, DeadImage, JournalEntry, ManagedBackup } from "../../storage/journal/entry.ts";
import { isOutdatedBackup } from "../../storage/journal/entry.ts";
import { abortAttempt, append, finishSwitch } from "../../storage/journal/journal.ts";
import { imageAt } from "../../storage/layout.ts";
import { Candidate, type CandidatePlan, type Sealed } from "../candidate/candidate.ts";
import { outdatedOrigin } from "../planner/origin.ts";
import { goToStep, goToStepForStatus, ownedStep } from "./flow.ts";

/** Each backup holds all the survivors of those before it, so keeping more than one only guards against damage. */
const BACKUPS_KEPT = 3;

function retireEntry({ attempt, phase, holds }: JournalEntry, sealed: Sealed): Change | undefined {
  if (!attempt || phase !== "fenced" || holds !== sealed.holds) return undefined;
  const { generation, tombstones, deleted, lastPurge, outcome, image, letGo } = sealed;
  return {
    kind: "retire",
    phase: "retired",
    generation,
    tombstones,
    deleted,
    lastPurge,
    outcome,
    attempt: { ...attempt, verified: image, letGo },
  };
}

/**
 * The entry that adds a finished backup and names dead those that it replaces. A store has one attempt at a time, so no
 * Forget can have happened since the backup began. Nothing, if damage hides which objects the new backup uses.
 */
async function backupEntry(
  ctx: Context,
  head: JournalEntry,
  { image, generation, deleted, outcome, leavesOut, inherited }: Sealed,
  { damagedBackups }: CandidatePlan,
): Promise<Change | undefined> {
  const current = head.backups.filter((backup) => !isOutdatedBackup(head, backup) && !leavesOut);
  // The new backup has taken over all that still reads in a damaged one, which must not crowd out a sound one.
  const sound = current.filter((backup) => !damagedBackups.includes(backup.image.name));
  const at = ctx.clock.now();
  const backups = [...sound, { image, generation, at, inherited }].slice(-BACKUPS_KEPT);
  const kept = backups.map((backup) => backup.image);
  const nameDead = async ({ image: dead }: ManagedBackup): Promise<DeadImage> => {
    const letGo = await pinLetGo(ctx, head, "backups", { dead, kept });
    return { bucket: "backups", name: dead.name, letGo, seq: head.seq + 1, at };
  };
  const replaced = head.backups.filter((backup) => !backups.includes(backup));
  const superseded = await unlessDamaged(pMap(replaced, nameDead));
  if (!superseded) {
    // It took over a damaged node without reading it. With the damage noted, the next attempt shares nothing.
    await pMap(head.backups, async ({ image: earlier }) => {
      if (await isOutlineWhole(ctx, head.store, "backups", earlier)) return;
      await noteIncomplete(ctx, imageAt(ctx, "backups", head.store, earlier.name), true);
    });
    return undefined;
  }
  return { kind: "backup", attempt: undefined, backups, deleted, dead: [...head.dead, ...superseded], outcome };
}

/**
 * Commits the sealed candidate in the journal. This is the point of no return: the request can no longer be cancelled.
 */
export const retire = ownedStep(async (ctx, { store, source }, cursor) => {
  const head = await append(ctx, store, async (current) => {
    const candidate = await Candidate.at(ctx, current, cursor.image);
    if (!candidate || (await outdatedOrigin(ctx, source))) return undefined;
    const { value: sealed } = await candidate.read("sealed");
    if (candidate.site.bucket === "content") return retireEntry(current, sealed);
    return backupEntry(ctx, current, sealed, (await candidate.read("plan")).value);
  });
  if (head.phase === "retired") return goToStep(cursor, "switch");
  if (head.attempt?.image === cursor.image) await abortAttempt(ctx, store, cursor.image);
  return goToStepForStatus(ctx, cursor);
});

export const switchImage = ownedStep(async (ctx, { store }, cursor) => {
  await finishSwitch(ctx, store);
  return goToStepForStatus(ctx, cursor);
});
