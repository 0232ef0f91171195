import { sum } from "../lib/kernel/common/collections.ts";
import type { Meter } from "./metered.ts";

// Prices of us-east-1, and the assumptions that turn counts into an estimate.

const DOLLARS_PER_REQUEST: Meter = { s3Writes: 5e-6, s3Reads: 4e-7, tableWrites: 6.25e-7, tableReads: 1.25e-7 };
/** The task, and the choices around it. */
const DOLLARS_PER_STEP = 3 * 2.5e-5;
export const DOLLARS_PER_LAMBDA_SECOND: number = (3008 / 1024) * 1.66667e-5;
export const DOLLARS_PER_LAMBDA_CALL = 2e-7;
export const DOLLARS_PER_GATEWAY_CALL = 1e-6;

export interface Invocation {
  readonly seconds: number;
  readonly meter: Meter;
}

export function dollarsForRequests(meter: Meter): number {
  return sum(Object.keys(DOLLARS_PER_REQUEST) as (keyof Meter)[], (kind) => meter[kind] * DOLLARS_PER_REQUEST[kind]);
}

/** For a step of the state machine. */
export function dollarsFor({ seconds, meter }: Invocation): number {
  return dollarsForRequests(meter) + DOLLARS_PER_STEP + seconds * DOLLARS_PER_LAMBDA_SECOND;
}
