import type { Roots } from "../lib/index.ts";
import { type Home, inOwnProcess, type Rig } from "./rig.ts";

/** One Forget, and how the store is prepared for it. */
export interface Trial {
  readonly roots: Roots;
  readonly verify?: "all";
  /** Single saves to put in the tail first. */
  readonly tail?: number;
  /** Managed backups that the store must have. */
  readonly backups?: number;
  /** Sixteen writers save and read meanwhile. */
  readonly isUnderLoad?: boolean;
}

export type Task =
  | { readonly kind: "forgets"; readonly trials: readonly Trial[] }
  | { readonly kind: "large-payload"; readonly file: string };

export interface Load {
  longestWait: number;
  writes: number;
  failedReads: number;
}

export interface Sample {
  readonly seconds: number;
  /** Requests to S3. */
  readonly requests: number;
  readonly removed: number;
  readonly load?: Load | undefined;
}

export interface Measurement {
  readonly samples: readonly Sample[];
  /** Of the whole process, which runs every step. */
  readonly peakMiB: number;
}

/** Runs a task through the built client, in a process of its own. */
export async function probe(rig: Rig, home: Home, task: Task): Promise<Measurement> {
  const measurement = await inOwnProcess<Measurement>(rig, "probe-process", home, task);
  if (home.env.FORGETGATE_S3_BUCKET_PREFIX && measurement.samples.some(({ requests }) => requests === 0))
    throw new Error("No request was counted.");
  return measurement;
}
