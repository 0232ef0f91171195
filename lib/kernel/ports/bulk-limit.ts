import pLimit, { type LimitFunction } from "p-limit";
import type { Hosting } from "./hosting.ts";

/**
 * How many small objects one job reads or writes at once. A function of its own hides latency behind many. A process
 * that runs every step also answers saves and reads, whose requests would queue behind them all.
 */
export const bulkConcurrency = ({ runsEveryStep }: Hosting): number => (runsEveryStep ? 8 : 64);

/** Keeps a job to that, however many branches it has. */
export const bulkLimit = (hosting: Hosting): LimitFunction => pLimit(bulkConcurrency(hosting));
