import type { ItemName } from "../../forget/requests/named-item.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { CertifiedObjects } from "../../kernel/graft/certifier.ts";

// Sets of a folder's revisions, selections and decisions, by digest.

/** The seeds and all that derives from them. A stream goes whole. */
export function withDependents(
  { revisions, selections, decisions }: CertifiedObjects,
  seeds: Iterable<Digest>,
): Set<Digest> {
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

/** The chosen records as a user knows them. Each decision stands for its stream. */
export function namesWhere(
  { revisions, selections, decisions }: CertifiedObjects,
  isChosen: (digest: Digest) => boolean,
): Map<Digest, ItemName> {
  const names = new Map<Digest, ItemName>();
  for (const { id, digest } of revisions) {
    if (isChosen(digest)) names.set(digest, { kind: "revision", name: id, revision: digest });
  }
  for (const { digest } of selections) if (isChosen(digest)) names.set(digest, { kind: "selection", name: digest });
  for (const { digest, stream } of decisions) if (isChosen(digest)) names.set(digest, { kind: "stream", name: stream });
  return names;
}
