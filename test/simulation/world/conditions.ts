import fc from "fast-check";

export const FAULTS = [
  "crash-before",
  "crash-after",
  "error",
  "lost-reply",
  "repeat",
  "zombie",
  "slow-call",
  "slow-reply",
  "stall",
  "rollback",
  "lose-tables",
  "stop-execution",
] as const;

/** It strikes the storage call with this number, counting all calls, all writes, or the writes into a tail. */
export interface Fault {
  readonly kind: (typeof FAULTS)[number];
  readonly among: "calls" | "writes" | "saves";
  readonly number: number;
}

/** What every schedule has, whatever its users do. */
export interface Conditions {
  readonly style: "aws" | "local";
  /** A small store is loaded and read back whole. In a large one, a replacement touches only what it changes. */
  readonly size: "large" | "small";
  /** Decides latencies, and what each operation picks. */
  readonly chance: number;
  readonly faults: readonly Fault[];
  /** The share of steps that are delivered twice. */
  readonly twicePercent: number;
}

const kind = fc.constantFrom(...FAULTS);
const fault = fc.oneof(
  fc.record({ kind, among: fc.constant("calls"), number: fc.nat(800) }),
  fc.record({ kind, among: fc.constant("writes"), number: fc.nat(100) }),
  fc.record({ kind, among: fc.constant("saves"), number: fc.nat(12) }),
);

export const conditions = {
  style: fc.constantFrom("aws", "local"),
  size: fc.constantFrom("large", "large", "large", "small"),
  chance: fc.noShrink(fc.integer()),
  faults: fc.array(fault, { maxLength: 20, size: "max" }),
  twicePercent: fc.constantFrom(0, 0, 0, 20, 20, 100),
};
