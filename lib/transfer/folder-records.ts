import { groupBy } from "../core/collections.ts";
import type { Digest } from "../core/digest.ts";
import type { Inventory } from "../graft/certifier.ts";

// Sets of a folder's revisions, selections and decisions, by digest.

export interface FolderItem {
  readonly kind: "revision" | "selection" | "stream";
  /** An id, a selection's digest or a stream's name. */
  readonly name: string;
  readonly revision?: Digest;
}

/** The seeds and all that derives from them. A stream goes whole. */
export function withDependents({ revisions, selections, decisions }: Inventory, seeds: Iterable<Digest>): Set<Digest> {
  const reached = new Set(seeds);
  const isReached = ({ digest }: { readonly digest: Digest }): boolean => reached.has(digest);
  for (const { digest, dependencies } of revisions) if (dependencies.some(isReached)) reached.add(digest);
  for (const { digest, roots } of selections) if (roots.some(isReached)) reached.add(digest);
  for (const records of groupBy(decisions, ({ stream }) => stream).values()) {
    if (!records.some((record) => isReached(record) || reached.has(record.selection))) continue;
    for (const { digest } of records) reached.add(digest);
  }
  return reached;
}

export function itemsAmong(
  { revisions, selections, decisions }: Inventory,
  digests: ReadonlySet<Digest>,
): FolderItem[] {
  const isAmong = ({ digest }: { readonly digest: Digest }): boolean => digests.has(digest);
  const streams = new Set(decisions.filter(isAmong).map(({ stream }) => stream));
  return [
    ...revisions
      .filter(isAmong)
      .map(({ id, digest }): FolderItem => ({ kind: "revision", name: id, revision: digest })),
    ...selections.filter(isAmong).map(({ digest }): FolderItem => ({ kind: "selection", name: digest })),
    ...Array.from(streams, (name): FolderItem => ({ kind: "stream", name })),
  ];
}
