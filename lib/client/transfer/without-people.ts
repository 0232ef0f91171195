import type { ItemName } from "../../forget/requests/named-item.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { CertifiedObjects } from "../../kernel/graft/certifier.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { RevisionNode } from "../../kernel/graft/revision-graph.ts";
import { isPersonRecord, MARKER_PREFIX } from "../../store/person-records/nameless.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";
import { namesWhere, withDependents } from "./folder-records.ts";

export interface WithoutPeople {
  /** Those whom the copy's artifacts are about. No identifier leads to them in this store. */
  readonly people: number;
  /** Revisions that are about them, or derive from one that is. Erasing a person does not reach these. */
  readonly unattributed: number;
  /** Aliases, signed records and retention labels, which mean something only in their own store, and all that needs one. */
  readonly leftOut: readonly ItemName[];
}

export interface Parted {
  readonly leftOut: ReadonlySet<Digest>;
  /** The records of the people, each of which the server gives a marker. */
  readonly people: readonly Reference[];
  readonly report: WithoutPeople;
}

const digestsOf = (revisions: readonly RevisionNode[]): Digest[] => revisions.map(({ digest }) => digest);

/** What another store can take of a copy. Every artifact keeps its digest, so selections and streams stay valid. */
export function partFromPeople(inventory: CertifiedObjects): Parted {
  const isPerson = ({ id, dependencies }: RevisionNode): boolean => isPersonRecord(id, dependencies);
  const reserved = inventory.revisions.filter(({ id }) => id.startsWith(RESERVED_PREFIX));
  const people = reserved.filter(isPerson);
  const leftOut = withDependents(inventory, digestsOf(reserved.filter((revision) => !isPerson(revision))));
  const theirs = withDependents(inventory, digestsOf(people));
  const unattributed = inventory.revisions.filter(
    (revision) => theirs.has(revision.digest) && !leftOut.has(revision.digest) && !isPerson(revision),
  );
  // The server makes the markers afresh.
  const items = [...namesWhere(inventory, (digest) => leftOut.has(digest)).values()].filter(
    ({ name }) => !name.startsWith(MARKER_PREFIX),
  );
  return {
    leftOut,
    people: people.map(({ id, digest }) => ({ id, revision: digest })),
    report: { people: people.length, unattributed: unattributed.length, leftOut: items },
  };
}
