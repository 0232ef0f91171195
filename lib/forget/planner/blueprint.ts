import pMap from "p-map";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Descriptor } from "../../storage/base/descriptor.ts";
import type { Container, Inventory } from "../../storage/catalog/inventory.ts";
import { loadTail } from "../../storage/image/load-inventory.ts";
import { stubDamaged } from "../../storage/image/remains.ts";
import { opaqueRows } from "../../storage/image/unreadable.ts";
import { Causes } from "../../storage/journal/deletes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { isOutdatedBackup } from "../../storage/journal/entry.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { type Hold, holdsOf } from "../../storage/journal/holds.ts";
import { peopleChangesOf } from "../../storage/journal/people.ts";
import { type Tombstones, tombstonesOf } from "../../storage/journal/tombstones.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { liveSite } from "../../store/access/seen-tail.ts";
import { Endings } from "../../store/person-records/endings.ts";
import { havePeopleChanged, linkLate, linkPeople } from "../../store/person-records/links.ts";
import { unattributedRows } from "../../store/person-records/nameless.ts";
import type { PersonEffect } from "../requests/person-outcome.ts";
import { type Counts, type EvidenceCounts, RENEWAL_POLICY } from "../requests/request.ts";
import { areBackupsCovered } from "./backup-cover.ts";
import { type BackupHolds, hasRootInBackup } from "./backup-holds.ts";
import { type Claim, claimOf, type Order, planClaim } from "./claim.ts";
import { countsOf, type Effect, heldBackRows, isCovered, type Stays, whatStays } from "./effect.ts";
import { announcementsOf, withAnnouncements } from "./erased-people.ts";
import { keepHeldDamage, leaveOutLostRows } from "./held-damage.ts";
import { heldRows } from "./held-rows.ts";
import { type Target, takeInImport, takeInOlderBackups, takeInRestore } from "./intake.ts";
import { loadReach } from "./load-reach.ts";
import type { LoadedStore, LoadOptions } from "./load-store.ts";
import { loadStore } from "./load-store.ts";
import { Losses, recoverFromRepeats } from "./losses.ts";
import { Merge } from "./merge.ts";
import { peopleEffects } from "./people-effects.ts";
import { peopleTombstones, wasErased } from "./people-tombstones.ts";
import type { PlanningRule } from "./planning-rule.ts";

const AWAITED_DOCUMENTS = 20;

/** Turns the damage that need not block the order into stubs, and merges in its source or older backups, if any. */
async function mendAndMerge(ctx: Context, target: Target, order: Order | undefined): Promise<Merge | undefined> {
  const { head, live, holds, damage, losses } = target;
  const { kind, source, requestedBy, isDryRun = false } = order ?? {};
  if (source && kind === "restore") return takeInRestore(ctx, target, source, isDryRun);
  const suspected = live.rowsOf(damage);
  await recoverFromRepeats(ctx, live, suspected, losses);
  // What remains of a stub can decay further, and is then pinned anew.
  await stubDamaged(
    ctx,
    live,
    suspected.filter((row) => live.isStub(row)),
  );
  // Until this backup is made, the older ones keep forgotten data. So no damage in the store may stop it.
  const isRenewal =
    kind === "backup" &&
    (requestedBy === RENEWAL_POLICY || head.backups.some((backup) => isOutdatedBackup(head, backup)));
  await keepHeldDamage(ctx, head, live, { holds, suspected, losses, keepsAll: isRenewal });
  if (source && kind === "import") return takeInImport(ctx, target, source);
  if (kind !== "backup") return undefined;
  const merge = await takeInOlderBackups(ctx, target);
  if (isRenewal) leaveOutLostRows(live, losses, merge.added);
  return merge;
}

/**
 * The plan for the next image: the live image and any source, less what its requests remove. Previews, dry runs and
 * real runs all use it, so that they agree.
 */
export class Blueprint {
  readonly rule: PlanningRule;
  readonly head: JournalEntry;
  readonly inventory: Inventory;
  holds: readonly Hold[];
  readonly losses: Losses;
  readonly merge: Merge | undefined;
  /** These four are as in `LoadedStore`. */
  readonly around: Neighbourhood | undefined;
  readonly base: Descriptor | undefined;
  readonly firstMergedRun: number;
  readonly readsAll: boolean;
  /** A pack that has failed its digest may still hold every survivor, so it is read record by record. */
  readonly isSuspect: (container: Container) => boolean;
  claims: Claim[];
  /** Whether other systems must hear of an erasure. It is looked up only if the store lacks someone who is named. */
  hasOutside = false;
  /** Rows that an earlier attempt found damaged, and that nothing has replaced. */
  readonly #damaged: readonly number[];
  #inBackup: BackupHolds;
  readonly #isTombstoned: Tombstones;
  #excluded = new Uint8Array(0);
  #dropsOrphans = false;
  #remainder: Pick<Counts, "orphans" | "unattributed"> | undefined;

  private constructor(
    rule: PlanningRule,
    { head, live, holds, losses, isSuspect, isTombstoned }: Target,
    claims: Claim[],
    { damaged, loaded, merge }: { damaged: number[]; loaded: LoadedStore; merge: Merge | undefined },
  ) {
    this.rule = rule;
    this.head = head;
    this.inventory = live;
    this.holds = holds;
    this.losses = losses;
    this.merge = merge;
    this.claims = claims;
    this.#damaged = damaged;
    this.#inBackup = loaded.inBackup;
    const isMended = live.damagedKeys.size + live.lost.size + losses.stubbed.length + (merge?.repaired.length ?? 0) > 0;
    this.around = loaded.around;
    this.base = isMended ? undefined : loaded.base;
    this.firstMergedRun = this.base ? loaded.firstMergedRun : 0;
    this.readsAll = loaded.readsAll;
    this.#isTombstoned = isTombstoned;
    this.isSuspect = ({ key }) => live.damagedKeys.has(key) || isSuspect(key);
    this.plan();
  }

  /** Forgets and cleanups can share a blueprint. Any other order comes alone. */
  static async load(
    ctx: Context,
    head: JournalEntry,
    orders: readonly Order[],
    options: LoadOptions = {},
  ): Promise<Blueprint> {
    const [holds, isTombstoned, claims] = await Promise.all([
      holdsOf(ctx, head),
      tombstonesOf(ctx, head),
      pMap(orders, (order) => claimOf(ctx, head.store, order), { concurrency: 16 }),
    ]);
    const loaded = await loadStore(ctx, head, claims, holds, options);
    const { live, around } = loaded;
    const damage = [...new Set(claims.flatMap((claim) => claim.damage))];
    const suspects = new Set(claims.flatMap((claim) => claim.suspects));
    const isSuspect = (key: string): boolean => suspects.size > 0 && suspects.has(live.handles("suspect", key));
    const target = { head, live, holds, damage, isSuspect, isTombstoned, losses: new Losses() };
    // A part is loaded only where nothing is damaged, and the backups have nothing to add.
    const nothingMerged = orders[0]?.kind === "backup" ? new Merge() : undefined;
    const merge = around ? nothingMerged : await mendAndMerge(ctx, target, orders[0]);
    // Link people again: mending a row rebuilds its edges from its document, which lacks those of merges and
    // attributions.
    if (live.damagedKeys.size + live.lost.size + target.losses.stubbed.length > 0) linkPeople(live, live.people);
    const { prefix } = liveSite(ctx, head);
    const recovered = new Set(target.losses.recovered);
    const isAsFound = (row: number): boolean =>
      !recovered.has(row) && !live.lost.has(row) && !live.isStub(row) && live.container(row).site.prefix === prefix;
    const damaged = orders[0]?.kind === "restore" ? [] : live.rowsOf(damage).filter(isAsFound);
    const blueprint = new Blueprint(ctx.hooks.planning, target, claims, { damaged, loaded, merge });
    const lacksSomeone = claims.some(({ effect }) => effect.people.some((rows) => rows.length === 0));
    blueprint.hasOutside = lacksSomeone && (await ctx.hooks.hasOutside(ctx, head.store));
    return blueprint;
  }

  /** Call again after the inventory or the claims have changed. */
  plan(): void {
    const { inventory, claims, holds } = this;
    const heldBy = heldRows(inventory, holds, this.#inBackup);
    this.#dropsOrphans = this.merge === undefined && !holds.some(({ scope }) => scope === "store");
    this.#remainder = undefined;
    this.#excluded = new Uint8Array(inventory.length);
    for (const claim of claims) {
      claim.effect = planClaim(inventory, claim, heldBy);
      for (const row of claim.effect.removed.keys()) this.#excluded[row] = 1;
    }
    for (const row of inventory.unloaded) this.#excluded[row] = 1;
    // A late write can fill a row that was lost.
    for (const row of this.losses.discarded) if (inventory.kind(row) === "lost") this.#excluded[row] = 1;
  }

  /** For a draft only: plans as if this hold had been released. */
  planWithoutHold(id: string): void {
    this.holds = this.holds.filter((hold) => hold.id !== id);
    this.#inBackup = new Map([...this.#inBackup].filter(([, hold]) => hold !== id));
    this.plan();
  }

  /** Takes in what was written since the last look, and the people as `entry` has them, and plans again if anything is new. */
  async catchUp(ctx: Context, entry: JournalEntry): Promise<{ late: number[]; changes: number }> {
    const { inventory, around } = this;
    around?.window.liftLimits();
    const known = inventory.tailKeys.size;
    const late = await loadTail(ctx, inventory, liveSite(ctx, this.head), [], around?.window);
    const people = await peopleChangesOf(ctx, entry);
    // A delete's marker is a write without rows.
    const writes = Math.max(late.length, inventory.tailKeys.size - known);
    const changes = writes + Number(havePeopleChanged(inventory, people));
    if (changes === 0) return { late, changes };
    if (around) {
      await around.link(people);
      await loadReach(around, this.rule, this.claims, this.holds);
    } else linkLate(inventory, people, late);
    this.plan();
    return { late, changes };
  }

  /** Loads all that the reached rows derive from, which the plan itself does not need. */
  async loadAncestors(): Promise<void> {
    if (!this.around) return;
    this.around.window.liftLimits();
    await this.around.ascend(this.claims.flatMap(({ effect }) => [...effect.reach.keys()]));
    this.plan();
  }

  /** Whether a managed backup has a root of the claim that the store has lost. */
  async hasRootInBackup(ctx: Context, { roots }: Claim): Promise<boolean> {
    const { head, around } = this;
    return !(around && (await areBackupsCovered(ctx, head, around))) && hasRootInBackup(ctx, head, roots);
  }

  readonly keeps = (row: number): boolean =>
    this.#excluded[row] === 0 && !(this.#dropsOrphans && this.inventory.kind(row) === "content");

  /** Whether every record is accounted for, so that a root which reaches nothing really has nothing to remove. */
  get isWhole(): boolean {
    return [...this.inventory.lost].every((row) => this.losses.discarded.has(row));
  }

  /** Damaged or lost rows that the next image would need. */
  blockers(): number[] {
    return [...this.inventory.lost, ...this.#damaged].filter(this.keeps);
  }

  /** A restore deletes an object whose records cannot be told only if its caller has named it. */
  assertGivesUpNothing(): void {
    const { length } = this.losses.unapproved;
    if (length > 0) throw conflict("would_give_up", `The restore would delete ${length} unreadable objects.`);
  }

  isAuthorized({ order, effect, seen }: Claim): boolean {
    return isCovered(this.inventory, effect, order, seen);
  }

  stays({ effect }: Claim): Stays {
    return whatStays(this.inventory, effect, this.keeps);
  }

  counts(claim: Claim, stays: Stays = this.stays(claim)): Counts {
    const { inventory, keeps } = this;
    const { order, effect } = claim;
    const staying = order.kind === "forget" ? opaqueRows(inventory).filter(keeps) : [];
    const unexamined = staying.filter((row) => !effect.reach.has(row)).length;
    const counts = countsOf(inventory, effect, stays);
    return {
      ...counts,
      held: counts.held + announcementsOf(this, claim).heldOutside.length,
      ...this.#sharedCounts(),
      ...(unexamined > 0 && { unexamined }),
    };
  }

  /** The counts that are the same for every claim. */
  #sharedCounts(): Pick<Counts, "orphans" | "unattributed"> {
    if (this.#remainder) return this.#remainder;
    const { inventory } = this;
    const orphans = this.#dropsOrphans ? inventory.rowsWhere((row) => inventory.kind(row) === "content").length : 0;
    const unattributed = unattributedRows(inventory).filter(this.keeps).length;
    this.#remainder = { ...(orphans > 0 && { orphans }), ...(unattributed > 0 && { unattributed }) };
    return this.#remainder;
  }

  evidence({ effect }: Claim): EvidenceCounts | undefined {
    const redacts = this.#unitsAmong(effect, [...effect.removed.keys()]);
    return redacts + effect.spared > 0 ? { redacts, spared: effect.spared } : undefined;
  }

  /** How many documents and messages a claim will redact once nothing holds them. */
  heldRedacts({ effect }: Claim): number {
    return this.#unitsAmong(effect, heldBackRows(effect));
  }

  #unitsAmong({ rule }: Effect, rows: readonly number[]): number {
    return new Set(rows.flatMap((row) => rule.unitOf(this.inventory, row) ?? [])).size;
  }

  /** Some of the documents that a claim waits for. It plans again when one finishes, and so learns of the rest. */
  unfinished({ effect }: Claim): string[] | undefined {
    return effect.unfinished.length > 0 ? effect.unfinished.slice(0, AWAITED_DOCUMENTS) : undefined;
  }

  get endings(): Endings {
    return new Endings(this.inventory.handles, this.#isTombstoned, this.inventory.people.unaliases);
  }

  get causes(): Causes {
    return new Causes(this.inventory.handles, this.#isTombstoned);
  }

  /** The tombstones by which what was only deleted under a Forget's roots comes to count as forgotten. */
  upgrades({ roots, heldBack }: Claim): Handle[] {
    // A later pass adds none: more may have been deleted since the approval.
    return roots.cause || heldBack ? [] : this.causes.upgrades(roots.objects, roots.names);
  }

  /** What the claim does to each person whom it names, if it names any. */
  async people({ clock }: Context, claim: Claim): Promise<PersonEffect[] | undefined> {
    const { endings, inventory } = this;
    const { subjects } = claim.roots;
    if (!subjects) return undefined;
    const isErased = (position: number): boolean => wasErased(endings, claim, position);
    return withAnnouncements(this, claim, await peopleEffects(clock, inventory, claim.effect, subjects, isErased));
  }

  /** Whether a Forget has anything left to remove or to bar. */
  hasWork(claim: Claim): boolean {
    const { order, effect } = claim;
    if (order.kind !== "forget" || effect.removed.size > 0) return true;
    // As in Graft, even a Forget with no roots drops orphans.
    if (this.#sharedCounts().orphans) return true;
    return (
      !this.barred(claim).every(this.#isTombstoned) ||
      this.upgrades(claim).length > 0 ||
      (this.hasOutside && announcementsOf(this, claim).announced.length > 0) ||
      peopleTombstones(this.inventory, this.endings, [claim]).length > 0
    );
  }

  /**
   * The handles that a Forget tombstones although the store has no record of them. A lost person whom a hold may cover
   * is left out, because their tombstone would keep all their data in a backup from being restored. Their identifier is
   * still barred.
   */
  barred({ effect }: Claim): Handle[] {
    const { inventory, holds } = this;
    const mayCoverAnyone = (hold: Hold): boolean =>
      hold.scope === "store" || (hold.scope === "id" && inventory.byName.first(hold.name) === undefined);
    if (holds.some(mayCoverAnyone)) return [];
    const held = new Set(holds.flatMap((hold) => (hold.scope === "subject" ? (hold.people ?? []) : [])));
    return effect.absent.filter((record) => {
      const person = inventory.people.merges.widen([record]);
      const isHeld = person.some((each) => held.has(each) || this.#inBackup.has(each));
      return !isHeld && inventory.rowsOf(person).every((row) => effect.heldBy(row) === undefined);
    });
  }
}
