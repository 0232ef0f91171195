import pMap from "p-map";
import { runsOf } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { PinnedObject } from "../../storage/base/descriptor.ts";
import type { ObjectFault } from "../../storage/image/damaged-objects.ts";

/** What one step of a scrub has read. An object can seem damaged because a replacement has just deleted it. */
export class Readings {
  /** By key. `undefined` means that it is sound. */
  readonly faults: Map<string, ObjectFault | undefined> = new Map();
  bytes = 0;

  add({ key, size }: Pick<PinnedObject, "key" | "size">, fault: ObjectFault | undefined): void {
    this.faults.set(key, fault);
    this.bytes += size;
  }
}

/** One step of a scrub. Its memory is bounded, and it stops reading objects at the deadline. */
export interface ScrubStep {
  readonly ctx: Context;
  readonly store: string;
  readonly startedAt: number;
  readonly deadline: number;
  readonly readings: Readings;
}

const PARALLEL_OBJECTS = 32;

/**
 * Reads objects in order, a batch at a time, and gives the number that it read. It goes on past the deadline for as long
 * as the step took to find them, so that most of a scrub's time is never spent on finding.
 */
export async function readInTime<Stored extends PinnedObject>(
  { ctx, startedAt, deadline }: ScrubStep,
  objects: readonly Stored[],
  batchBytes: number,
  read: (object: Stored) => Promise<void>,
): Promise<number> {
  const until = Math.max(deadline, 2 * ctx.clock.now() - startedAt);
  let count = 0;
  for (const batch of runsOf(objects, batchBytes, ({ size }) => Math.max(size, batchBytes / PARALLEL_OBJECTS))) {
    await pMap(batch, read);
    count += batch.length;
    if (ctx.clock.now() >= until) break;
  }
  return count;
}
