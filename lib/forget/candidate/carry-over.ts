import pMap from "p-map";
import { at, groupBy, runsOf } from "../../kernel/common/collections.ts";
import type { Draft } from "../../storage/catalog/drafts.ts";
import { damaged } from "../../storage/catalog/entry.ts";
import { blobOf, readRecords } from "../../storage/catalog/records.ts";
import { batchKey } from "../../storage/image/batch-keys.ts";
import { putRoster } from "../../storage/image/batches.ts";
import { encodeTailObject, singleKey, TAIL_CONCURRENCY } from "../../storage/image/tail.ts";
import { noteWrite } from "../../storage/image/tail-notes.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { uploadKey } from "../../storage/layout.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import { isFork } from "../planner/merge.ts";
import { AttemptDead, type Candidate } from "./candidate.ts";
import type { PlacedRows } from "./placed-rows.ts";
import { copyVerified, putVerified } from "./verified-writes.ts";

/**
 * Copies the writes that arrive during an attempt into the candidate's tail, so that it keeps matching its blueprint.
 */
export class CarryOver {
  readonly #candidate: Candidate;
  readonly #blueprint: Blueprint;
  readonly #lease: Lease;
  readonly #placed: PlacedRows;

  constructor(candidate: Candidate, blueprint: Blueprint, placed: PlacedRows, lease: Lease) {
    this.#candidate = candidate;
    this.#blueprint = blueprint;
    this.#lease = lease;
    this.#placed = placed;
  }

  /** Takes in what was written since the last look, and the people as `entry` has them. Returns how many changes that is. */
  async catchUp(entry = this.#blueprint.head): Promise<number> {
    const { inventory } = this.#blueprint;
    const { late, changes } = await this.#blueprint.catchUp(this.#candidate.ctx, entry);
    if (changes === 0) return 0;
    for (const stream of new Set(
      late.flatMap((row) => (inventory.kind(row) === "decision" ? inventory.nameHandle(row) : [])),
    )) {
      if (isFork(inventory, stream, inventory, inventory.byName.all(stream))) {
        throw new AttemptDead("A stream has diverged from the source.");
      }
    }
    await this.reconcile();
    return changes;
  }

  /**
   * Adds what the candidate lacks. Nothing can be removed from a candidate, so if it holds too much the attempt is
   * dead.
   */
  async reconcile(): Promise<void> {
    const blueprint = this.#blueprint;
    const { inventory } = blueprint;
    if (blueprint.blockers().length > 0) throw new AttemptDead("The source is damaged.");
    if (!blueprint.claims.every((claim) => blueprint.isAuthorized(claim))) {
      throw new AttemptDead("The effect has outgrown its approval.");
    }
    const lacking = inventory.rowsWhere((row) => {
      const placedAt = this.#placed.timeOf(row);
      if (Number.isNaN(placedAt) && inventory.isStub(row) && blueprint.keeps(row)) {
        throw new AttemptDead("The source has been damaged since it was planned.");
      }
      if (Number.isNaN(placedAt)) return blueprint.keeps(row);
      if (!blueprint.keeps(row)) throw new AttemptDead("A late write removes something that the candidate holds.");
      if (inventory.isStub(row)) return false;
      return placedAt === -Infinity || (inventory.savedAt(row) > placedAt && inventory.kind(row) === "revision");
    });
    for (const rows of runsOf(lacking, this.#candidate.ctx.tuning.packBytes, (row) => inventory.recordSize(row))) {
      await this.add(await this.#draftsOf(rows));
      for (const row of rows) this.#placed.place(row);
    }
  }

  /** Writes records into the candidate's tail: the revisions as one batch, the others under their own keys. */
  async add(drafts: readonly Draft[]): Promise<void> {
    const { ctx, site, handles } = this.#candidate;
    const revisions = drafts.filter(({ entry }) => entry.kind === "revision");
    const batch = batchKey(ctx, site, revisions);
    await putRoster(handles, site, batch, revisions, this.#lease);
    const objects = groupBy(drafts, ({ entry }) => (entry.kind === "revision" ? batch : singleKey(site, entry)));
    const put = async ([key, records]: [string, Draft[]]): Promise<void> => {
      await putVerified(this.#candidate, key, encodeTailObject(handles, records), this.#lease);
      await noteWrite(ctx, key, records);
    };
    await pMap(objects, put, { concurrency: TAIL_CONCURRENCY, stopOnError: false });
  }

  async #draftsOf(rows: readonly number[]): Promise<Draft[]> {
    const { ctx, site } = this.#candidate;
    const { inventory } = this.#blueprint;
    const entries = rows.map((row) => inventory.locate(row));
    const records = await readRecords(ctx, entries);
    const draftOf = async (row: number, index: number): Promise<Draft> => {
      const blob = blobOf(at(entries, index));
      const upload = blob && ctx.random(16).toString("hex");
      if (blob && upload && !(await copyVerified(this.#candidate, blob, uploadKey(site, upload), this.#lease))) {
        throw damaged(blob.key, "does not match its digest");
      }
      const needs = inventory.needs(row).map((need) => inventory.handle(need));
      return { entry: { ...inventory.entry(row), needs, upload }, ...at(records, index) };
    };
    return pMap(rows, draftOf, { concurrency: 8, stopOnError: false });
  }
}

/** Records that a feature adds to a candidate, so that they appear in the same switch as the removal. */
export interface SealingAdditions {
  /** Called once, after the candidate has been verified. */
  start(): Promise<void>;
  /** Called next, and again whenever a late write has changed the plan. */
  catchUp(): Promise<void>;
}

declare module "../../kernel/ports/context.ts" {
  interface Hooks {
    readonly sealing: (candidate: Candidate, blueprint: Blueprint, carryOver: CarryOver) => SealingAdditions;
  }
}
