import type { Hosting } from "../../kernel/ports/hosting.ts";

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
