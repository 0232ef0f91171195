import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { Destination } from "./destinations.ts";
import { decodeRecord, encodeRecord } from "./records.ts";
import { type Position, positionOf } from "./removals.ts";
import type { Series } from "./reports.ts";

/** Longer than all the tries of one page. */
const CLAIM_MILLISECONDS = 45_000;

/** The calls of every removal up to this position have been taken, and so many pages of the next. */
interface DeliveryPosition extends Position {
  /** For a deferred destination: how far it is known to have acknowledged them. */
  readonly confirmed?: Position | undefined;
  readonly pages: number;
  readonly failure?: { readonly code: string; readonly at: number } | undefined;
}

interface DeliveryClaim {
  readonly nonce: string;
  readonly until: number;
  readonly owner?: string | undefined;
}

interface ReplayStart {
  /** Of its request. */
  readonly id: string;
  readonly since: Position;
}

type ProgressRow = DeliveryPosition & { readonly claim?: DeliveryClaim | undefined };

/**
 * How far a destination has got. Requests that share a replacement share its purge calls, so one at a time claims
 * the row and sends. If the row is lost, sending starts over, and skips what `Reports` shows to be acknowledged.
 */
export class Progress {
  readonly series: Series;
  readonly #ctx: Context;
  readonly #isDeferred: boolean;
  readonly #start: Position;
  #text: string | undefined;

  private constructor(ctx: Context, destination: Destination, replay: ReplayStart | undefined) {
    this.series = { store: destination.store, destination: destination.id, replay: replay?.id };
    this.#ctx = ctx;
    this.#isDeferred = Boolean(destination.deferred);
    this.#start = positionOf(replay?.since ?? destination);
  }

  /** A replay has a row of its own. */
  static async of(ctx: Context, destination: Destination, replay?: ReplayStart): Promise<Progress> {
    const progress = new Progress(ctx, destination, replay);
    const { partition, key } = progress.#address;
    progress.#text = await ctx.work.get(partition, key);
    return progress;
  }

  get #address(): { partition: string; key: string } {
    const { store, destination, replay } = this.series;
    return { partition: PARTITIONS.destinationProgress(store), key: replay ? `${destination}/${replay}` : destination };
  }

  get acknowledged(): Position {
    return this.#isDeferred ? (this.row.confirmed ?? this.#start) : positionOf(this.row);
  }

  get row(): ProgressRow {
    return this.#text === undefined ? { ...this.#start, pages: 0 } : decodeRecord(this.#text);
  }

  get isClaimed(): boolean {
    const { claim } = this.row;
    return claim !== undefined && claim.owner === this.#ctx.processName && claim.until > this.#ctx.clock.now();
  }

  /** Records the changes, and takes or renews the claim. False if someone else has written meanwhile. */
  claim(changes: Partial<DeliveryPosition> = {}): Promise<boolean> {
    const { clock, random, processName: owner } = this.#ctx;
    const claim = { nonce: random(8).toString("hex"), until: clock.now() + CLAIM_MILLISECONDS, owner };
    return this.#write({ ...this.row, ...changes, claim });
  }

  async release(failure?: string, confirmed: Position | undefined = this.row.confirmed): Promise<void> {
    const at = this.#ctx.clock.now();
    await this.#write({
      ...this.row,
      confirmed,
      claim: undefined,
      failure: failure ? { code: failure, at } : undefined,
    });
  }

  /** Goes back to the last removal that was wholly acknowledged. False if someone else is sending. */
  async rewind(): Promise<boolean> {
    const { confirmed } = this.row;
    return !this.isClaimed && this.#write({ ...positionOf(this.acknowledged), confirmed, pages: 0 });
  }

  async #write(row: ProgressRow): Promise<boolean> {
    const { work } = this.#ctx;
    const item = { ...this.#address, value: encodeRecord(row) };
    const isWritten =
      (await work.put(item, this.#text === undefined ? "absent" : { value: this.#text })) ||
      (await work.get(item.partition, item.key)) === item.value;
    if (isWritten) this.#text = item.value;
    return isWritten;
  }
}
