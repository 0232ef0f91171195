import { DEFAULT_TUNING, type Tuning } from "../../kernel/ports/context.ts";
import type { Hosting } from "../../kernel/ports/hosting.ts";

/** A folder takes thousands of saves a second, so cleanups would otherwise follow each other without a break. */
export const LOCAL_TUNING: Tuning = { ...DEFAULT_TUNING, cleanupPauseMilliseconds: 5000 };

/** One process holds the data folder's lock and does everything. `processName` must be new each time it takes the lock. */
export function localHosting(processName: string): Hosting {
  return {
    processName,
    seesEveryWrite: true,
    runsEveryStep: true,
    callLimits: {
      planItems: Infinity,
      reviewStreamNames: Infinity,
      manifestPageObjects: 1_000_000,
      checkedBackupRows: Infinity,
      // The allocator reuses buffers of this size, but maps each larger one afresh.
      exportPartBytes: 8 * 2 ** 20,
      importPartBytes: Infinity,
    },
    // A server that shuts down waits for this.
    scrubMilliseconds: 10_000,
    allowsDirectTransfers: false,
    allowsLoopbackDestinations: true,
  };
}
