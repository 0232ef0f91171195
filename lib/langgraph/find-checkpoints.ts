import type { ListedRevision, StoreClient } from "../client-entry.ts";
import { CHECKPOINT, splitThreadId } from "./ids.ts";
import { listed, readSurvivors } from "./stored.ts";
import { type CheckpointHeader, decodeRecord, type ThreadRecord, type WritesHeader } from "./thread-records.ts";

/** A checkpoint as a listing shows it. */
export interface FoundCheckpoint {
  /** Escaped. */
  readonly id: string;
  readonly checkpoint: ListedRevision;
  /** Each task's calls are oldest first. */
  readonly writes: readonly ListedRevision[];
}

export interface StoredCheckpoint {
  readonly checkpoint: ThreadRecord<CheckpointHeader>;
  readonly writes: readonly ThreadRecord<WritesHeader>[];
}

/** Most callers want only the newest checkpoint, which is usually among the first few revisions. */
const LISTING_LIMITS = [4, 64, undefined];

/** The checkpoints under a prefix, newest first within each graph. Writes whose checkpoint is not saved are passed over. */
export async function* findCheckpoints(store: StoreClient, prefix: string): AsyncGenerator<FoundCheckpoint> {
  let lastGiven: Buffer | undefined;
  for (const limit of LISTING_LIMITS) {
    let count = 0;
    let writes: ListedRevision[] = [];
    for await (const revision of listed(store, { prefix, reverse: true, limit })) {
      count++;
      if (lastGiven && lastGiven.compare(Buffer.from(revision.id)) <= 0) continue;
      const { prefix: own, checkpoint: id, name } = splitThreadId(revision.id);
      if (!writes[0]?.id.startsWith(own)) writes = [];
      if (name !== CHECKPOINT) {
        writes.push(revision);
        continue;
      }
      lastGiven = Buffer.from(revision.id);
      if (!revision.superseded) yield { id, checkpoint: revision, writes: writes.toReversed() };
    }
    if (count !== limit) return;
  }
}

/** Reads them in one call, if they fit. Any that has been removed since it was listed is left out. */
export async function readCheckpoints(
  store: StoreClient,
  found: readonly FoundCheckpoint[],
): Promise<StoredCheckpoint[]> {
  const revisions = found.flatMap(({ checkpoint, writes }) => [checkpoint, ...writes]);
  const artifacts = new Map((await readSurvivors(store, revisions)).map((each) => [each.reference.revision, each]));
  return found.flatMap(({ checkpoint, writes }) => {
    const artifact = artifacts.get(checkpoint.revision);
    if (!artifact) return [];
    const survivors = writes.flatMap(({ revision }) => artifacts.get(revision) ?? []);
    return { checkpoint: decodeRecord<CheckpointHeader>(artifact), writes: survivors.map(decodeRecord<WritesHeader>) };
  });
}

export async function newestCheckpoint(store: StoreClient, prefix: string): Promise<StoredCheckpoint | undefined> {
  for await (const found of findCheckpoints(store, prefix)) {
    const [stored] = await readCheckpoints(store, [found]);
    if (stored) return stored;
  }
  return undefined;
}

export function peopleIn({ checkpoint, writes }: StoredCheckpoint): string[] {
  return [...new Set([checkpoint, ...writes].flatMap(({ header }) => header.about))];
}
