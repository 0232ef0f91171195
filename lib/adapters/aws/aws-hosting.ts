import type { Hosting } from "../../kernel/ports/hosting.ts";

/** Many Lambdas run side by side, behind a gateway. */
export const AWS_HOSTING: Hosting = {
  processName: undefined,
  seesEveryWrite: false,
  runsEveryStep: false,
  // A Lambda takes and returns at most 6 MB, in base64, and the gateway leaves no time for several large catalogs.
  callLimits: {
    planItems: 10_000,
    reviewStreamNames: 4000,
    manifestPageObjects: 20_000,
    checkedBackupRows: 1_000_000,
    exportPartBytes: 2 * 2 ** 20,
    importPartBytes: 2 * 2 ** 20,
  },
  // The schedule runs every five minutes.
  scrubMilliseconds: 120_000,
  allowsDirectTransfers: true,
  allowsLoopbackDestinations: false,
};
