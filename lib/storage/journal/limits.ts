import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type * as schemas from "./schemas.ts";

/** Settings of one store. A value equal to its limit passes. */
export type Limits = Inferred<typeof schemas.limits>;

export const DEFAULT_LIMITS: Limits = {
  maxObjects: 10_000_000,
  maxTotalBytes: 10 ** 12,
  maxPayloadBytes: 2 ** 31,
  maxDocumentBytes: 32 * 2 ** 20,
  maxArtifacts: 100_000,
  maxDecisions: 100_000,
  maxBatchBytes: 256 * 2 ** 20,
};

/** What the stored formats can hold, where that is less than any safe integer. */
const CEILINGS: Partial<Limits> = {
  maxObjects: 30_000_000,
  maxPayloadBytes: 2 ** 31,
  maxDocumentBytes: 2 ** 28,
  maxBatchBytes: 2 ** 30,
};

export function changeLimits(limits: Limits, changes: Partial<Limits>): Limits {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(DEFAULT_LIMITS, name)) throw invalid("invalid_limit", `There is no limit named ${name}.`);
    const ceiling = CEILINGS[name as keyof Limits] ?? Number.MAX_SAFE_INTEGER;
    if (!Number.isInteger(value) || value < 1 || value > ceiling) {
      throw invalid("invalid_limit", `${name} must be a whole number from 1 to ${ceiling}.`);
    }
  }
  return { ...limits, ...Object.fromEntries(given) };
}

export function enforce(limits: Limits, name: keyof Limits, value: number, what: string): void {
  if (value > limits[name]) {
    throw invalid("limit", `${what} is ${value}, above this store's ${name} of ${limits[name]}.`);
  }
}
