import { at } from "../../kernel/common/collections.ts";
import { conflict, invalid, notFound, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { noteMetDamage } from "../../storage/image/damage-notes.ts";
import { loadSealed } from "../../storage/image/load-inventory.ts";
import { type Prerequisite, relink } from "../../storage/image/relink.ts";
import { stubDamaged } from "../../storage/image/remains.ts";
import { loadStaged } from "../../storage/image/staged-parts.ts";
import { structuralFaults } from "../../storage/image/structure.ts";
import { findDamagedRows, objectsOf } from "../../storage/image/verify-rows.ts";
import { firstNamedAt, type Inherited, type JournalEntry, type ManagedBackup } from "../../storage/journal/entry.ts";
import { assertCurrent } from "../../storage/journal/gate.ts";
import { type Handle, handlesFor } from "../../storage/journal/handles.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import { unaliasesOf } from "../../storage/journal/people.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { epochOf, type Tombstones, tombstonesOf } from "../../storage/journal/tombstones.ts";
import { stagingAt } from "../../storage/layout.ts";
import { Endings } from "../../store/person-records/endings.ts";
import type { Request, Source, Taken } from "../requests/request.ts";
import { type Losses, markDamage, stubPrerequisites } from "./losses.ts";
import { settleDamage, surveyDamage } from "./mend.ts";
import { laterForgottenSaves, Merge, mergeCopy, type ScreenedCopy } from "./merge.ts";
import { assertOriginCurrent } from "./origin.ts";
import { byOrigin, pastForgets } from "./past-forgets.ts";
import type { Screening } from "./screen-copy.ts";
import { type Rules, screenCopy } from "./screen-copy.ts";

// *Intake* brings another copy into the store's inventory, for an import, a restore or a new backup. The copy is
// loaded, screened for what has been forgotten, and merged.

const ANOTHER_COPY = "Use another copy: forgetgate backups STORE gives the condition of each managed one.";
const NAMED_KEYS = 100;

/** The live image, and what is known of its state. */
export interface Target {
  readonly head: JournalEntry;
  readonly live: Inventory;
  readonly holds: readonly Hold[];
  /** What earlier attempts found damaged, as `damageHandle` names it. */
  readonly damage: readonly Handle[];
  /** Whether an earlier attempt found that an object does not match its digest. */
  isSuspect(key: string): boolean;
  readonly isTombstoned: Tombstones;
  readonly losses: Losses;
}

/** Names one stored copy of a record, since a backup's can be damaged where the store's is not. */
export function damageHandle(inventory: Inventory, row: number): Handle {
  const { site } = inventory.container(row);
  return site.bucket === "content"
    ? inventory.handle(row)
    : inventory.handles("damage", site.prefix + inventory.handle(row));
}

export async function rulesFor(ctx: Context, { head, holds }: Pick<Target, "head" | "holds">): Promise<Rules> {
  const [handles, isTombstoned, unaliases] = await Promise.all([
    handlesFor(ctx, head.store),
    tombstonesOf(ctx, head),
    unaliasesOf(ctx, head),
  ]);
  let forgets: Promise<Request[]> | undefined;
  return {
    planning: ctx.hooks.planning,
    head,
    holds,
    isTombstoned: head.tombstones.length > 0 ? isTombstoned : undefined,
    endings: new Endings(handles, isTombstoned, unaliases),
    forgets: () => (forgets ??= pastForgets(ctx, head)),
  };
}

export const takenAt = ({ image, generation, at, inherited }: ManagedBackup): Taken & Inherited["since"] => ({
  generation,
  seq: firstNamedAt(image.name),
  at,
  hasTimes: true,
  inherited,
});

function assertUndamaged(copy: Inventory, damaged: Iterable<number>): void {
  for (const row of damaged) {
    throw invalid("damaged_source", `The source is damaged: ${copy.name(row)} cannot be read.`, {
      next: ANOTHER_COPY,
    });
  }
}

async function givenUpBy(ctx: Context, { store }: JournalEntry, { giveUp }: Source): Promise<Set<string>> {
  return new Set(typeof giveUp === "string" ? await pinnedJson<string[]>(ctx, store, giveUp) : giveUp);
}

/**
 * Marks a backup's damaged rows, and refuses unless the caller has given up each object that holds one. Without this
 * way out, one changed byte would make the last copy useless.
 */
function acceptDamage(backup: Inventory, rows: readonly number[], givenUp: ReadonlySet<string>): void {
  const keyOf = (row: number): string => backup.locate(row).blob ?? backup.container(row).key;
  const unnamed = [...new Set(rows.map(keyOf))].filter((key) => !givenUp.has(key));
  if (unnamed.length > 0) {
    throw invalid("damaged_source", `The source is damaged: ${backup.name(at(rows, 0))} cannot be read.`, {
      next: `${ANOTHER_COPY} If there is none, this takes in what still reads: --give-up ${unnamed.slice(0, NAMED_KEYS).join(" ")}`,
    });
  }
  for (const row of rows) backup.markDamaged(row);
}

async function loadSource(
  ctx: Context,
  { head, live, isSuspect }: Target,
  source: Source,
  isDryRun: boolean,
): Promise<Pick<ScreenedCopy, "copy" | "taken">> {
  if (source.kind === "backup") {
    if (!source.salvage) assertCurrent(head, source.generation, "restore");
    const backup = head.backups.find(({ image }) => image.name === source.name);
    if (!backup) throw notFound("unknown_backup", `Store ${head.store} has no backup ${source.name}.`);
    const copy = await loadSealed(ctx, head.store, "backups", backup.image);
    assertUndamaged(copy, copy.lost);
    const faults = await structuralFaults(copy);
    const suspects = new Set(
      objectsOf(copy, copy.rows())
        .map(({ key }) => key)
        .filter(isSuspect),
    );
    const liesInSuspect = (row: number): boolean => objectsOf(copy, [row]).some(({ key }) => suspects.has(key));
    const doubtful = copy.rowsWhere((row) => isDryRun || faults.has(row) || (suspects.size > 0 && liesInSuspect(row)));
    const damaged = await findDamagedRows(ctx, copy, doubtful);
    await noteMetDamage(
      ctx,
      copy,
      damaged.filter((row) => !faults.has(row)),
    );
    acceptDamage(copy, damaged, await givenUpBy(ctx, head, source));
    return { copy, taken: takenAt(backup) };
  }
  await assertOriginCurrent(ctx, source);
  const site = stagingAt(ctx, head.store, source.name);
  const copy = source.epoch === epochOf(head) && (await unlessDamaged(loadStaged(live.handles, site, source.parts)));
  if (!copy) {
    throw conflict(
      "interrupted",
      "The staged copy is incomplete or damaged, or a Forget disposed of it. Send it again.",
    );
  }
  assertUndamaged(copy, copy.lost);
  return { copy, taken: source.taken };
}

/**
 * A Forget takes a stream whole, so a copy's stream is left out if any of its decisions leads to something forgotten. A
 * managed backup may hold an earlier part of it that no Forget reaches. Those decisions get no tombstone.
 */
async function sparingBackedUp(
  ctx: Context,
  { head, live }: Target,
  copy: Inventory,
  screening: Screening,
  rules: Rules,
): Promise<Screening> {
  const doomed = new Set(screening.newlyFound.filter((row) => copy.kind(row) === "decision"));
  for (const managed of head.backups) {
    if (doomed.size === 0) break;
    const backup = await loadSealed(ctx, head.store, "backups", managed.image);
    const { excluded } = await screenCopy(ctx, live, backup, takenAt(managed), rules);
    for (const row of doomed) {
      const twin = backup.byHandle.match(copy, row);
      if (twin !== undefined && !excluded.has(twin)) doomed.delete(row);
    }
  }
  const newlyFound = screening.newlyFound.filter((row) => copy.kind(row) !== "decision" || doomed.has(row));
  return { ...screening, newlyFound };
}

async function mergeSource(
  ctx: Context,
  target: Target,
  source: Source,
  kind: string,
  isDryRun = false,
): Promise<[Merge, Taken | undefined]> {
  const { live } = target;
  const rules = await rulesFor(ctx, target);
  const { copy, taken } = await loadSource(ctx, target, source, isDryRun);
  const screening = await screenCopy(ctx, live, copy, taken, rules);
  for (const row of source.salvage ? [] : screening.forgotten) {
    throw refused("forgotten", `The source holds ${copy.kind(row)} ${copy.digest(row)}, which was forgotten.`, {
      next: `Run the ${kind} again with --salvage, which takes in only what was not forgotten.`,
    });
  }
  const offer = {
    copy,
    taken,
    screening: await sparingBackedUp(ctx, target, copy, screening, rules),
    takesOrphans: !rules.isTombstoned,
  };
  const result = new Merge();
  result.supersedes = await laterForgottenSaves(ctx, live, offer, rules, mergeCopy(live, offer, rules, result));
  if (source.kind === "backup") {
    const isSpare = (row: number): boolean => {
      const twin = live.byHandle.match(copy, row);
      return twin === undefined || live.lost.has(twin) || live.container(twin).site.bucket !== "backups";
    };
    result.spare = objectsOf(copy, copy.rowsWhere(isSpare)).filter(({ key }) => !target.isSuspect(key));
  }
  return [result, taken];
}

export async function takeInImport(ctx: Context, target: Target, source: Source): Promise<Merge> {
  return (await mergeSource(ctx, target, source, "import"))[0];
}

/**
 * Merges a restore's source. The store keeps its own copy of a record unless that is damaged. A real run finds damaged
 * bytes while it copies them, and then plans again. A dry run copies nothing, so it reads every byte here.
 */
export async function takeInRestore(ctx: Context, target: Target, source: Source, isDryRun: boolean): Promise<Merge> {
  const { head, live, holds, damage, losses } = target;
  const survey = await surveyDamage(ctx, head, live, isDryRun ? live.rows() : live.rowsOf(damage), losses);
  const [result, taken] = await mergeSource(ctx, target, source, "restore", isDryRun);
  const terms = { holds, taken, giveUp: await givenUpBy(ctx, head, source), added: result.added.length };
  await settleDamage(ctx, head, live, survey, terms, losses);
  return result;
}

/** Merges the older backups into a new one, so that they can be deleted without losing what the live image lacks. */
export async function takeInOlderBackups(ctx: Context, target: Target): Promise<Merge> {
  const { head, live } = target;
  const rules = await rulesFor(ctx, target);
  const damage = new Set(target.damage);
  const result = new Merge();
  const knownLost = new Set(live.lost);
  const identities = new Map<number, Prerequisite>();
  for (const backup of head.backups.toReversed()) {
    const copy = await loadSealed(ctx, head.store, "backups", backup.image);
    const isDamaged = (row: number): boolean => !copy.lost.has(row) && damage.has(damageHandle(copy, row));
    if (damage.size > 0) await markDamage(ctx, copy, copy.rowsWhere(isDamaged));
    const named = await relink(ctx, copy);
    const taken = takenAt(backup);
    const screening = await screenCopy(ctx, live, copy, taken, rules);
    mergeCopy(live, { copy, taken, screening, takesOrphans: false }, rules, result);
    for (const { rows, since } of await byOrigin(ctx, head.store, copy, taken, screening.held)) {
      result.inherited.push({ rows: rows.flatMap((row) => live.byHandle.match(copy, row) ?? []), since });
    }
    for (const [row, identity] of named) identities.set(live.byHandle.match(copy, row) ?? -1, identity);
  }
  // An older backup's damage must not keep a new one from being made.
  await stubDamaged(
    ctx,
    live,
    [...live.damaged].filter((row) => live.container(row).site.bucket === "backups"),
  );
  stubPrerequisites(ctx, head, live, identities, (row) => !knownLost.has(row));
  return result;
}
