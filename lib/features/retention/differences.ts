import type { Inferred } from "../../kernel/common/inferred.ts";
import { closureOf, type PolicyInForce } from "./policy.ts";
import type * as schemas from "./schemas.ts";

export type Difference = Inferred<typeof schemas.difference>;

/** Each setting that differs, with its old and new value. `labels` has the text of prefixes, by handle. */
export function differences(
  before: PolicyInForce,
  after: PolicyInForce,
  labels: ReadonlyMap<string, string>,
): Difference[] {
  const periodOf = ({ prefixes }: PolicyInForce, handle: string): string | undefined =>
    prefixes.find((rule) => rule.handle === handle)?.period;
  const handles = new Set([...before.prefixes, ...after.prefixes].map(({ handle }) => handle));
  const periods = [
    ...(["documents", "messages"] as const).map((setting) => ({ setting, from: before[setting], to: after[setting] })),
    ...[...handles].map((handle) => ({
      setting: "prefix" as const,
      prefix: labels.get(handle),
      from: periodOf(before, handle),
      to: periodOf(after, handle),
    })),
  ];
  const changed: Difference[] = periods.filter(({ from, to }) => from !== to);
  if (before.demo !== after.demo) changed.push({ setting: "demo", to: after.demo });
  if (before.closedAt !== after.closedAt) {
    changed.push({ setting: "closure", from: closureOf(before), to: closureOf(after) });
  }
  return changed;
}
