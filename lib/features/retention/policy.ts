import type { Digest } from "../../kernel/common/digest.ts";
import { unknownFormat } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { HashedPrefix } from "../../storage/catalog/id-prefixes.ts";
import { PrefixMatcher } from "../../storage/catalog/id-prefixes.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import type { Period } from "./period.ts";
import { CLOSURE_GRACE_MILLISECONDS } from "./vocabulary.ts";

export const POLICY_FORMAT = 1;

export interface PrefixRule extends HashedPrefix {
  readonly period: Period;
}

export interface Policy {
  readonly documents?: Period | undefined;
  readonly messages?: Period | undefined;
  /** Longest first. */
  readonly prefixes: readonly PrefixRule[];
  readonly demo: boolean;
  readonly closedAt?: number | undefined;
}

/** A policy with what follows from its history. */
export interface PolicyInForce extends Policy {
  /** When a closed account's 30 days start. It is worked out from the versions, and is not stored. */
  readonly graceFrom?: number | undefined;
}

/** The journal pins the newest, and each pins the one before. So settings and their audit trail need no table. */
export interface PolicyVersion {
  readonly format: typeof POLICY_FORMAT;
  readonly policy: Policy;
  readonly by: string;
  readonly at: number;
  readonly previous?: Digest | undefined;
}

export const NO_POLICY: Policy = { prefixes: [], demo: false };

async function readVersion(ctx: Context, store: string, pin: Digest): Promise<PolicyVersion> {
  const version = await pinnedJson<PolicyVersion>(ctx, store, pin);
  if (version.format === POLICY_FORMAT) return version;
  throw unknownFormat("Retention", version.format);
}

/**
 * What is in force once `policy` replaces `before` at the time `at`. A closed account's 30 days start on its closing
 * date. A date in the past cannot shorten them: they then start at `at`, unless they were already running.
 */
export function succeeding(before: PolicyInForce, policy: Policy, at: number): PolicyInForce {
  if (policy.closedAt === undefined) return policy;
  return { ...policy, graceFrom: Math.max(policy.closedAt, Math.min(before.graceFrom ?? Infinity, at)) };
}

/** The newest `limit` versions, newest first, each with the policy that it put in force. */
export async function versionsOf(
  ctx: Context,
  { store, retention }: JournalEntry,
  limit: number,
): Promise<(PolicyVersion & { readonly policy: PolicyInForce })[]> {
  const versions: PolicyVersion[] = [];
  // A closure's 30 days depend on every version since the account was last open.
  const needsOlder = (): boolean => versions.length < limit || versions.at(-1)?.policy.closedAt !== undefined;
  for (let pin = retention; pin && needsOlder(); pin = versions.at(-1)?.previous) {
    versions.push(await readVersion(ctx, store, pin));
  }
  let policy: PolicyInForce = NO_POLICY;
  const oldestFirst = versions.reverse().map((version) => {
    policy = succeeding(policy, version.policy, version.at);
    return { ...version, policy };
  });
  return oldestFirst.reverse().slice(0, limit);
}

export async function policyOf(ctx: Context, head: JournalEntry): Promise<PolicyInForce> {
  return (await versionsOf(ctx, head, 1))[0]?.policy ?? NO_POLICY;
}

export function periodsOf({ documents, messages, prefixes }: Policy): Period[] {
  return [documents, messages, ...prefixes.map(({ period }) => period)].filter((period) => period !== undefined);
}

export function expiresAnything(policy: Policy): boolean {
  return periodsOf(policy).length > 0 || policy.demo || policy.closedAt !== undefined;
}

/** When a closed account's 30 days end. `Infinity` for an open account. */
export function closureDeadline({ graceFrom = Infinity }: PolicyInForce): number {
  return graceFrom + CLOSURE_GRACE_MILLISECONDS;
}

/** Nothing, for an account that is open. */
export function closureOf(policy: PolicyInForce): { closedAt: number; downloadUntil: number } | undefined {
  const { closedAt } = policy;
  return closedAt === undefined ? undefined : { closedAt, downloadUntil: closureDeadline(policy) };
}

export const prefixHandle = (handles: Handles, prefix: string): Handle => handles("retention-prefix", prefix);

/** Finds the rule with the longest prefix of an id. */
export function ruleFinder(handles: Handles, { prefixes }: Policy): (id: string) => PrefixRule | undefined {
  const matcher = new PrefixMatcher(prefixes, (prefix) => prefixHandle(handles, prefix));
  return (id) => matcher.longestOf(id);
}
