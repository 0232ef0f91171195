import { createHash } from "node:crypto";
import { at } from "../common/collections.ts";
import { type Digest, sha256 } from "../common/digest.ts";
import type { Inferred } from "../common/inferred.ts";
import { invalid } from "../errors/errors.ts";
import { canonicalText } from "./canonical.ts";
import type * as schemas from "./schemas.ts";

export const MANIFEST_FORMAT = "graft-artifact-manifest/1";

/** The directories of a store that hold objects, sorted. */
export const OBJECT_KINDS = ["content", "decisions", "revisions", "selections"] as const;
export type ObjectKind = (typeof OBJECT_KINDS)[number];

export type ManifestEntry = Inferred<typeof schemas.manifestEntry>;

export type Manifest = Inferred<typeof schemas.manifest>;

const ENTRIES_PER_CHUNK = 512;
const DECISION_KEY = /^[0-9a-f]{64}\/\d{10}-([0-9a-f]{64})\.json$/;

export function decisionKey(stream: string, sequence: number, digest: Digest): string {
  return `${sha256(stream)}/${String(sequence).padStart(10, "0")}-${digest}.json`;
}

/** The digest that a well-formed decision key names. */
export function digestInDecisionKey(key: string): Digest | undefined {
  return DECISION_KEY.exec(key)?.[1];
}

/** Kinds and keys are ASCII, so `<` gives their UTF-8 order. */
function compareEntries(a: ManifestEntry, b: ManifestEntry): number {
  if (a.kind !== b.kind) return a.kind < b.kind ? -1 : 1;
  if (a.key < b.key) return -1;
  return a.key === b.key ? 0 : 1;
}

/** Below this many entries, an entry's place fits in one double beside its kind and the first digits of its key. */
const PLACES = 2 ** 27;

/** Sorting numbers first leaves the entries almost in order, and saves nine in ten comparisons of their keys. */
function sortedEntries(entries: readonly ManifestEntry[]): ManifestEntry[] {
  const ranks = new Float64Array(entries.length);
  for (const [place, { kind, key }] of entries.entries()) {
    const start = Number.parseInt(key.slice(0, 6), 16) || 0;
    ranks[place] = (OBJECT_KINDS.indexOf(kind) * 2 ** 24 + start) * PLACES + place;
  }
  const sorted: ManifestEntry[] = [];
  for (const rank of ranks.sort()) sorted.push(at(entries, rank % PLACES));
  return sorted.sort(compareEntries);
}

/** No character of a key needs an escape. */
const entryText = ({ kind, key, size, digest }: ManifestEntry): string =>
  `{"kind":"${kind}","key":"${key}","size":${size},"digest":"${digest}"}`;

/** The canonical JSON of a manifest in pieces, since millions of entries do not fit in one string. */
export function* manifestChunks({
  id,
  objects,
}: {
  id?: Digest;
  objects: readonly ManifestEntry[];
}): Generator<string> {
  yield `${canonicalText({ format: MANIFEST_FORMAT, id }).slice(0, -1)},"objects":[`;
  for (let start = 0; start < objects.length; start += ENTRIES_PER_CHUNK) {
    yield (start > 0 ? "," : "") +
      objects
        .slice(start, start + ENTRIES_PER_CHUNK)
        .map(entryText)
        .join(",");
  }
  yield "]}";
}

/** Entries may come in any order, and more than once, as shared content does. */
export function buildManifest(entries: Iterable<ManifestEntry>): Manifest {
  const sorted = sortedEntries(Array.from(entries, ({ kind, key, size, digest }) => ({ kind, key, size, digest })));
  const objects = sorted.filter((entry, index) => {
    const before = sorted[index - 1];
    if (!before || compareEntries(before, entry) !== 0) return true;
    if (before.size === entry.size && before.digest === entry.digest) return false;
    throw invalid("invalid_manifest", `${entry.kind}/${entry.key} is listed twice, with different sizes or digests.`);
  });
  const hash = createHash("sha256");
  for (const chunk of manifestChunks({ objects })) hash.update(chunk);
  return { format: MANIFEST_FORMAT, id: hash.digest("hex"), objects };
}
