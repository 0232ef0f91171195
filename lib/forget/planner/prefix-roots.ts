import { compareUtf8 } from "../../kernel/graft/text.ts";
import { type Stretch, sharedIdStart } from "../../storage/base/choose-leaves.ts";
import { type Catalog, compareKeys } from "../../storage/catalog/catalog.ts";
import { PrefixMatcher } from "../../storage/catalog/id-prefixes.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { RESERVED_PREFIX } from "../../store/access/reserved.ts";
import type { PrefixRoot } from "../requests/roots.ts";

/** As a tombstone, it says that a Forget of this prefix has removed something. */
export const prefixRootHandle = (handles: Handles, prefix: string): Handle => handles("prefix", prefix);

const examplesOf = (prefixes: readonly PrefixRoot[]): Handle[] => prefixes.flatMap(({ example }) => example ?? []);

function matcherFor(inventory: Inventory, prefixes: readonly PrefixRoot[]): PrefixMatcher<PrefixRoot> {
  const matcher = new PrefixMatcher(prefixes, (prefix) => prefixRootHandle(inventory.handles, prefix));
  for (const example of examplesOf(prefixes)) {
    const row = inventory.byName.first(example);
    if (row !== undefined) matcher.learnFrom(inventory.name(row));
  }
  return matcher;
}

function isUnder(matcher: PrefixMatcher<PrefixRoot>, catalog: Catalog, row: number): boolean {
  if (catalog.kind(row) !== "revision" || catalog.names.startsWith(row, RESERVED_PREFIX)) return false;
  return matcher.longestOf(catalog.name(row)) !== undefined;
}

export function rowsUnderPrefixes(inventory: Inventory, prefixes: readonly PrefixRoot[] = []): number[] {
  if (prefixes.length === 0) return [];
  const matcher = matcherFor(inventory, prefixes);
  return inventory.rowsWhere((row) => isUnder(matcher, inventory, row));
}

/** Whether a stretch that has revisions may have one whose id starts with this text. */
function overlaps({ span: { first }, end }: Stretch, text: string): boolean {
  if (end && compareKeys(end, ["revision", text, ""]) <= 0) return false;
  return first[0] !== "revision" || first[1].startsWith(text) || compareUtf8(first[1], text) < 0;
}

/** A base never changes, so a plan that catches up with late writes need not search it again. */
const searched = new WeakMap<Neighbourhood, Set<Handle>>();

/**
 * Loads the base's rows under these prefixes. With a prefix's text it reads only the leaves in that range. If the
 * example has gone since the request was made, it must read every leaf whose ids do not rule the prefix out.
 */
export async function loadPrefixes(around: Neighbourhood, given: readonly PrefixRoot[]): Promise<void> {
  const { inventory, window } = around;
  const done = searched.get(around) ?? new Set();
  const prefixes = given.filter(({ handle }) => !done.has(handle));
  if (prefixes.length === 0) return;
  await window.loadNames(examplesOf(prefixes));
  const matcher = matcherFor(inventory, prefixes);
  const isWorthReading = (stretch: Stretch): boolean => {
    const start = sharedIdStart(stretch);
    if (start === undefined || start.startsWith(RESERVED_PREFIX)) return false;
    if (matcher.longestOf(start)) return true;
    const run = window.descriptor.runs[stretch.run]?.name ?? "";
    return prefixes.some((prefix) => {
      if (prefix.absentFrom?.includes(run)) return false;
      const text = matcher.textOf(prefix);
      return text === undefined ? prefix.length > start.length : overlaps(stretch, text);
    });
  };
  await window.search({ estimate: (stretch) => Number(isWorthReading(stretch)) }, ({ rows }, row) =>
    isUnder(matcher, rows, row),
  );
  for (const { handle } of prefixes) done.add(handle);
  searched.set(around, done);
}
