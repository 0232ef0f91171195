import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { Destination } from "./destinations.ts";
import { decodeRecord, encodeRecord } from "./records.ts";
import { markAt, type RemovalMark } from "./removals.ts";

/** Longer than all the tries of one page. */
const CLAIM_MILLISECONDS = 45_000;

/** Every removal up to this mark is acknowledged, and so many pages of the next. */
interface DeliveryPosition extends RemovalMark {
  readonly pages: number;
  readonly failure?: { readonly code: string; readonly at: number } | undefined;
}

interface DeliveryClaim {
  readonly nonce: string;
  readonly until: number;
  readonly owner?: string | undefined;
}

type ProgressRow = DeliveryPosition & { readonly claim?: DeliveryClaim | undefined };

/**
 * How far a destination has got. Requests that share a replacement share its purge calls, so one at a time claims
 * the row and sends. If the row is lost, everything is sent again.
 */
export class Progress {
  readonly #ctx: Context;
  readonly #destination: Destination;
  #text: string | undefined;

  private constructor(ctx: Context, destination: Destination, text: string | undefined) {
    this.#ctx = ctx;
    this.#destination = destination;
    this.#text = text;
  }

  static async of(ctx: Context, destination: Destination): Promise<Progress> {
    return new Progress(
      ctx,
      destination,
      await ctx.work.get(PARTITIONS.destinationProgress(destination.store), destination.id),
    );
  }

  get row(): ProgressRow {
    return this.#text === undefined ? { ...markAt(this.#destination), pages: 0 } : decodeRecord(this.#text);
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

  async release(failure?: string): Promise<void> {
    const at = this.#ctx.clock.now();
    await this.#write({ ...this.row, claim: undefined, failure: failure ? { code: failure, at } : undefined });
  }

  async #write(row: ProgressRow): Promise<boolean> {
    const { work } = this.#ctx;
    const item = {
      partition: PARTITIONS.destinationProgress(this.#destination.store),
      key: this.#destination.id,
      value: encodeRecord(row),
    };
    const isWritten =
      (await work.put(item, this.#text === undefined ? "absent" : { value: this.#text })) ||
      (await work.get(item.partition, item.key)) === item.value;
    if (isWritten) this.#text = item.value;
    return isWritten;
  }
}
