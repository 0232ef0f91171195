import type { OutputOf } from "../../lib/app/api/registry.ts";
import { PERSONAL_PREFIX } from "../../lib/features/evidence/names.ts";

export type Explanation = OutputOf<"preview">;
export type Item = Explanation["items"][number];

export interface Group {
  readonly key: string;
  readonly label: string;
  readonly held: boolean;
  /** Indexes into the items. */
  readonly members: number[];
}

export interface Grouping {
  readonly groups: readonly Group[];
  readonly links: readonly { readonly from: string; readonly to: string }[];
}

/** More boxes than this cannot be read at a glance. */
export const MAX_GROUPS = 14;

const PERSON = "forgetgate/subject/";
const PEOPLE = "Who was named";
const KIND_FAMILIES = { selection: "Selections", stream: "Streams", content: "Unused content", lost: "Unreadable" };

export const isPerson = (id: string): boolean => id.startsWith(PERSON);

/** A person's record has a keyed hash for its id, which tells a reader nothing. */
export function labelOf({ kind, name, via }: Pick<Item, "kind" | "name"> & Partial<Item>): string {
  if (kind === "selection") return `Selection ${name.slice(0, 8)}`;
  if (kind === "stream") return `Stream ${name}`;
  if (!isPerson(name)) return name;
  return `${typeof via === "number" ? "Other identifier" : "Person"} ${name.slice(PERSON.length, PERSON.length + 8)}`;
}

/** Ids that begin alike, up to their first separator or digit, are taken to be the same sort of thing. */
function familyOf({ kind, name, via }: Item): string {
  if (kind !== "revision") return KIND_FAMILIES[kind];
  if (name.startsWith(PERSONAL_PREFIX)) return "Document contents";
  if (isPerson(name)) return via === null ? PEOPLE : "Other identifiers";
  const [start = ""] = /^(forgetgate\/)?[^/:\d]*[/:]?/.exec(name) ?? [];
  return start === name ? name : `${start}…`;
}

type Entry = readonly [index: number, item: Item];

function collect(entries: readonly Entry[], labelAt: (entry: Entry) => string): Group[] {
  const groups = new Map<string, Group>();
  for (const entry of entries) {
    const [index, { held, via }] = entry;
    const label = labelAt(entry);
    const key = JSON.stringify([label, held, via === null]);
    const group = groups.get(key) ?? { key, label, held, members: [] };
    groups.set(key, group);
    group.members.push(index);
  }
  return [...groups.values()];
}

/** Keeps the people and the largest families. What is left makes at most four groups: held or not, roots or not. */
function foldSmallest(entries: readonly Entry[], groups: readonly Group[]): Group[] {
  const weight = ({ label, members }: Group): number => (label === PEOPLE ? entries.length : members.length);
  const largest = groups.toSorted((a, b) => weight(b) - weight(a)).slice(0, MAX_GROUPS - 4);
  const kept = new Set(largest.flatMap(({ members }) => members));
  return collect(entries, ([index, item]) => (kept.has(index) ? familyOf(item) : "Everything else"));
}

/** Reduces any number of items to a few boxes and the links between them. */
export function groupItems(items: readonly Item[], isShown: (item: Item) => boolean): Grouping {
  const entries = [...items.entries()].filter(([, item]) => isShown(item));
  const families = collect(entries, ([, item]) => familyOf(item));
  const groups = families.length > MAX_GROUPS ? foldSmallest(entries, families) : families;
  const keyAt = new Map(groups.flatMap(({ key, members }) => members.map((index) => [index, key])));
  const links = new Map<string, Grouping["links"][number]>();
  for (const [index, { via }] of entries) {
    const [from, to] = [via === null ? undefined : keyAt.get(via), keyAt.get(index)];
    if (from && to && from !== to) links.set(from + to, { from, to });
  }
  return { groups, links: [...links.values()] };
}

/** From a root to this item. */
export function pathTo(items: readonly Item[], item: Item): Item[] {
  const path: Item[] = [];
  for (let step: Item | undefined = item; step; step = step.via === null ? undefined : items[step.via]) path.push(step);
  return path.reverse();
}
