import type { Inferred } from "../../kernel/common/inferred.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { assertText } from "../../kernel/graft/text.ts";
import type { Handles } from "../../storage/journal/handles.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";
import { checkDocumentPeriod, checkPeriod, mayEndSooner } from "./period.ts";
import { closureDeadline, type Policy, type PolicyInForce, prefixHandle, ruleFinder } from "./policy.ts";
import type * as schemas from "./schemas.ts";

const MAX_PREFIXES = 100;

/** What is left out stays as it is, and `null` takes a setting away. */
export type PolicyChanges = Inferred<typeof schemas.policyChanges>;

const changed = <T>(change: T | null | undefined, current: T | undefined): T | undefined =>
  change === null ? undefined : (change ?? current);

function checkChanges({ documents, messages, prefixes = [], closedAt }: PolicyChanges): void {
  if (typeof documents === "string") checkDocumentPeriod(documents);
  if (typeof messages === "string") checkPeriod(messages);
  for (const { prefix, period } of prefixes) {
    if (prefix !== "") assertText(prefix, "prefix");
    if (prefix.startsWith(RESERVED_PREFIX)) {
      throw invalid(
        "reserved_id",
        `Ids under "${RESERVED_PREFIX}" are Forgetgate's own, and take no period by prefix.`,
      );
    }
    if (period !== null) checkPeriod(period);
  }
  // A time in seconds would read as January 1970, and close the account now, whatever date was meant.
  if (typeof closedAt === "number" && !(closedAt >= Date.UTC(2000, 0) && closedAt < Date.UTC(2200, 0))) {
    throw invalid("invalid_time", "The closing date is in milliseconds since the epoch, between 2000 and 2200.");
  }
}

export function applyChanges(handles: Handles, policy: Policy, changes: PolicyChanges): Policy {
  checkChanges(changes);
  const rules = new Map(policy.prefixes.map((rule) => [rule.handle, rule]));
  for (const { prefix, period } of changes.prefixes ?? []) {
    const handle = prefixHandle(handles, prefix);
    if (period !== null) rules.set(handle, { handle, length: prefix.length, period });
    else if (!rules.delete(handle)) throw invalid("unknown_prefix", `No period is set for the prefix "${prefix}".`);
  }
  if (rules.size > MAX_PREFIXES) throw invalid("limit", `A store can have periods for ${MAX_PREFIXES} prefixes.`);
  return {
    documents: changed(changes.documents, policy.documents),
    messages: changed(changes.messages, policy.messages),
    prefixes: [...rules.values()].sort((a, b) => b.length - a.length),
    demo: changes.demo ?? policy.demo,
    closedAt: changed(changes.closedAt, policy.closedAt),
  };
}

/**
 * Whether a change lets anything go sooner. Removing a prefix's period can, since its ids then fall under a shorter
 * prefix.
 */
export function shortens(
  handles: Handles,
  before: PolicyInForce,
  after: PolicyInForce,
  { prefixes = [] }: PolicyChanges,
): boolean {
  const [was, is] = [ruleFinder(handles, before), ruleFinder(handles, after)];
  return (
    mayEndSooner(after.documents, before.documents) ||
    mayEndSooner(after.messages, before.messages) ||
    prefixes.some(({ prefix }) => mayEndSooner(is(prefix)?.period, was(prefix)?.period)) ||
    (after.demo && !before.demo) ||
    closureDeadline(after) < closureDeadline(before)
  );
}
