import pMap from "p-map";
import type { Reference, StoreClient } from "../../../lib/index.ts";
import { runsOf } from "../../../lib/kernel/common/collections.ts";

export const PER_PERSON = 50;

export const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);
export const address = (person: number): string => `person-${person}@example.org`;
export const named = ({ id, revision }: Reference): string => `${id}@${revision}`;

/** As an application with a few workers would. */
export function repeat<Result>(times: number, work: (index: number) => Promise<Result>): Promise<Result[]> {
  return pMap(upTo(times), work, { concurrency: 8 });
}

/** Small notes, in batches of 1,000. `about` gives each one's person, if it has one. */
export async function saveNotes(
  store: StoreClient,
  count: number,
  about?: (index: number) => number,
  prefix = "note",
): Promise<Reference[]> {
  const references: Reference[] = [];
  for (const run of runsOf(upTo(count), 1000)) {
    const items = run.map((index) => ({
      id: `${prefix}/${index}`,
      content: `Synthetic ${prefix} ${index}. `.repeat(12),
      about: about && [address(about(index))],
    }));
    references.push(...(await store.saveMany(items)));
  }
  return references;
}

/** So many items, evenly spread. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  return items.filter((_, index) => index % (items.length / count) === 0);
}
