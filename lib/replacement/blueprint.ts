import pMap from "p-map";
import type { Context } from "../core/context.ts";
import { personalParts } from "../evidence/planning.ts";
import type { Container, Inventory } from "../image/inventory.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { type Hold, holdsOf } from "../journal/holds.ts";
import { tombstonesOf } from "../journal/tombstones.ts";
import type { Counts, EvidenceCounts, Intake } from "../requests/request.ts";
import { type Claim, claimOf, type Order, planClaim } from "./claim.ts";
import { countsOf, isCovered, type Stays, whatStays } from "./effect.ts";
import { heldRows } from "./held-rows.ts";
import { type Merge, takeIn, takeInOlderBackups } from "./intake.ts";
import { loadExpectedInventory } from "./seen-tail.ts";

const AWAITED_DOCUMENTS = 20;

/** What the next image holds: the live image and any source, less what its requests remove. */
export class Blueprint {
  readonly head: JournalEntry;
  readonly inventory: Inventory;
  readonly merge: Merge | undefined;
  claims: Claim[];
  readonly holds: readonly Hold[];
  #broken: number[] = [];
  #givenUp: number[] = [];
  #excluded = new Uint8Array(0);
  #dropsOrphans = false;
  #orphans: number | undefined;

  private constructor(head: JournalEntry, inventory: Inventory, claims: Claim[], holds: Hold[], merge?: Merge) {
    this.head = head;
    this.inventory = inventory;
    this.claims = claims;
    this.holds = holds;
    this.merge = merge;
    this.plan();
  }

  /** Forgets and cleanups can share a blueprint. Any other order comes alone. */
  static async load(ctx: Context, head: JournalEntry, orders: readonly Order[]): Promise<Blueprint> {
    const [inventory, holds, claims] = await Promise.all([
      loadExpectedInventory(ctx, head),
      holdsOf(ctx, head),
      pMap(orders, (order) => claimOf(ctx, head.store, order), { concurrency: 16 }),
    ]);
    const { kind, source } = orders[0] ?? {};
    let merge: Merge | undefined;
    if (kind === "backup") merge = await takeInOlderBackups(ctx, head, inventory);
    if (source && (kind === "import" || kind === "restore")) merge = await takeIn(ctx, head, inventory, source, kind);
    return new Blueprint(head, inventory, claims, holds, merge);
  }

  /** Call again after the inventory or the claims have changed. */
  plan(): void {
    const { inventory, claims } = this;
    const heldBy = heldRows(inventory, this.holds);
    this.#dropsOrphans = this.merge === undefined && !this.holds.some(({ scope }) => scope === "store");
    this.#orphans = undefined;
    this.#excluded = new Uint8Array(inventory.length);
    for (const claim of claims) {
      claim.effect = planClaim(inventory, claim, heldBy);
      for (const row of claim.effect.removed.keys()) this.#excluded[row] = 1;
    }
    const damaged = claims.flatMap(({ damage }) => damage.flatMap((handle) => inventory.byHandle.first(handle) ?? []));
    this.#broken = [...new Set([...inventory.lost, ...damaged])];
    // A restore is the remedy for damage, and an older backup's damage must not keep a new one from being made.
    const kind = claims[0]?.order.kind;
    const canGiveUp = (row: number): boolean =>
      kind === "restore" ||
      (kind === "backup" && !inventory.lost.has(row) && inventory.container(row).site.bucket === "backups");
    this.#givenUp = [...inventory.cascade(this.#broken.filter(canGiveUp), { wholeStreams: false }).keys()];
    for (const row of this.#givenUp) this.#excluded[row] = 1;
  }

  readonly keeps = (row: number): boolean =>
    this.#excluded[row] === 0 && !(this.#dropsOrphans && this.inventory.kind(row) === "content");

  /** A pack that has failed its digest may still hold every survivor, so it is read record by record. */
  readonly isSuspect = ({ key }: Container): boolean =>
    this.claims.some(
      ({ suspects }) => suspects.length > 0 && suspects.includes(this.inventory.handles("suspect", key)),
    );

  /** Damaged or lost rows that the next image would need. */
  blockers(): number[] {
    return this.#broken.filter(this.keeps);
  }

  isAuthorized({ order, effect, seen }: Claim): boolean {
    return isCovered(this.inventory, effect, order, seen);
  }

  stays({ effect }: Claim): Stays {
    return whatStays(this.inventory, effect, this.keeps);
  }

  counts(claim: Claim): Counts {
    const orphans = this.#droppedOrphans();
    return { ...countsOf(this.inventory, claim.effect, this.stays(claim)), ...(orphans > 0 && { orphans }) };
  }

  #droppedOrphans(): number {
    if (!this.#dropsOrphans) return 0;
    this.#orphans ??= this.inventory.rowsWhere((row) => this.inventory.kind(row) === "content").length;
    return this.#orphans;
  }

  evidence({ effect: { removed, spared } }: Claim): EvidenceCounts | undefined {
    const redacts = personalParts(this.inventory, removed.keys()).size;
    return redacts + spared > 0 ? { redacts, spared } : undefined;
  }

  /** Some of the documents that a claim waits for. It plans again when one finishes, and so learns of the rest. */
  unfinished({ effect }: Claim): string[] | undefined {
    return effect.unfinished.length > 0 ? effect.unfinished.slice(0, AWAITED_DOCUMENTS) : undefined;
  }

  /** Whether a Forget has anything left to remove or to bar. */
  async hasWork(ctx: Context, { order, effect }: Claim): Promise<boolean> {
    if (order.kind !== "forget" || effect.removed.size > 0) return true;
    // As in Graft, even a Forget with no roots drops orphans.
    if (this.#droppedOrphans() > 0) return true;
    return !effect.absent.every(await tombstonesOf(ctx, this.head));
  }

  intake(): Intake | undefined {
    if (!this.merge) return undefined;
    const { added, forgotten, orphans, divergedStreams } = this.merge;
    const unreadable = this.inventory.lost.size;
    const dropped = this.#givenUp.filter((row) => !this.inventory.lost.has(row)).length;
    return {
      added,
      repaired: 0,
      lost: 0,
      held: 0,
      forgotten,
      orphans,
      divergedStreams: divergedStreams.size,
      unreadable,
      dropped,
    };
  }
}
export type { Claim };
