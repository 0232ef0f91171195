import { at } from "../../kernel/common/collections.ts";
import type { PinnedObject, Run } from "../../storage/base/descriptor.ts";
import { isBlobIntact } from "../../storage/catalog/records.ts";
import { walkImages } from "../../storage/image/walk-images.ts";
import type { Bucket } from "../../storage/layout.ts";
import { readInTime, type ScrubStep } from "./step.ts";

/** Keeps the objects with the least keys among those that it is offered. */
class FirstObjects {
  /** Set once it has left something out: no key from this one on is kept. */
  #end: string | undefined;
  #objects = new Map<string, PinnedObject>();
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  get hasLeftOut(): boolean {
    return this.#end !== undefined;
  }

  offer({ key, size, sha256 }: PinnedObject): void {
    if (this.#end !== undefined && key >= this.#end) return;
    if (this.#objects.set(key, { key, size, sha256 }).size < 2 * this.#most) return;
    const sorted = this.sorted();
    this.#end = at(sorted, this.#most).key;
    this.#objects = new Map(sorted.slice(0, this.#most).map((object) => [object.key, object]));
  }

  sorted(): PinnedObject[] {
    return [...this.#objects.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  }
}

/**
 * Reads and hashes the objects that a bucket uses, in key order, starting after key `after`. An object keeps its key
 * through any replacement, and one that backups share is read once. Returns the last key read, unless it has read all.
 */
export async function readObjects(
  step: ScrubStep,
  bucket: Bucket,
  after: string,
  needsReading: (key: string, run: Run) => boolean,
): Promise<string | undefined> {
  const { ctx, store, readings } = step;
  const first = new FirstObjects(Math.ceil(ctx.tuning.catalogBlockRows ** 2 / 4));
  const unreadable = await walkImages(ctx, store, bucket, {
    onLeaf: (object, run) => void (object.key > after && needsReading(object.key, run) && first.offer(object)),
    onBranch: (key) => void readings.faults.set(key, undefined),
  });
  for (const key of unreadable) readings.faults.set(key, "changed");
  const objects = first.sorted();
  // These stream, so a batch can be far larger than memory.
  const count = await readInTime(step, objects, 8 * ctx.tuning.packBytes, async (object) =>
    readings.add(object, (await isBlobIntact(ctx, { ...object, bucket })) ? undefined : "changed"),
  );
  return count < objects.length || first.hasLeftOut ? at(objects, count - 1).key : undefined;
}
