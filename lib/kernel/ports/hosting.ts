/** Caps on one API call. A gateway limits its size and duration, so larger work is split across calls. */
export interface CallLimits {
  /** The most entries in any one list of a preview or a plan. */
  readonly planItems: number;
  /** The most stream names in a review of several requests, all together. */
  readonly reviewStreamNames: number;
  /** Objects in a page of a manifest. Each page can cost a read of the whole catalog, so pages are large. */
  readonly manifestPageObjects: number;
  /** The first page of a check skips each backup whose catalog has more rows than this. */
  readonly checkedBackupRows: number;
  /** The size of a part of an export. A part can exceed it by one record. The pack size caps it too. */
  readonly exportPartBytes: number;
  /** The same for an import. A part as large as a pack can join the store without being written again. */
  readonly importPartBytes: number;
}

/** How the product is run. Each adapter supplies one set of these values. */
export interface Hosting {
  /**
   * Stamped on attempts, markers, stagings and delivery claims, so that work under any other name is known to be dead.
   * Undefined where processes run side by side: only a deadline then shows that work is dead.
   */
  readonly processName: string | undefined;
  /**
   * Whether every write passes through this process. If so, it can index recent writes in memory, and disposal waits
   * only for the writes that it knows of. If not, disposal waits for the write deadline, as a writer may be paused.
   */
  readonly seesEveryWrite: boolean;
  /**
   * Whether all steps of all requests run in this process. If so, they can share work and poll cheaply, and an
   * execution that is not running has certainly stopped.
   */
  readonly runsEveryStep: boolean;
  readonly callLimits: CallLimits;
  /** For how long each run of the schedule scrubs. */
  readonly scrubMilliseconds: number;
  /** Whether clients may move payloads through presigned links. Never with `seesEveryWrite`: links bypass it. */
  readonly allowsDirectTransfers: boolean;
  /** Whether a destination may be on this machine. Other private addresses are always refused. */
  readonly allowsLoopbackDestinations: boolean;
}
