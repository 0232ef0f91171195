import type { Deletion } from "../../storage/catalog/deletions.ts";
import { ImageReader } from "../../storage/image/image-reader.ts";
import { awaitingRemoval } from "../../storage/journal/deletes.ts";
import { HandleSet } from "../../storage/journal/handles.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { DEFAULT_CASCADE_LIMIT } from "../requests/submit.ts";

// A delete runs again if its image was replaced meanwhile, or if its caller sends it again. If an earlier try has landed,
// a new plan could take a newer save.

/** What a try was about to delete. It is kept in the work table, so it holds only a count and handles. */
export interface Intent {
  readonly deleted: number;
  /** Packed, in base64. */
  readonly revisions: string;
}

export function intentOf(deleted: number, deletions: readonly Deletion[]): Intent {
  // A selection gets no tombstone. The cut keeps a row within DynamoDB's size.
  const handles = deletions.flatMap(({ name, revisions }) => revisions.filter((handle) => handle !== name));
  return { deleted, revisions: HandleSet.of(handles.slice(0, DEFAULT_CASCADE_LIMIT)).bytes.toString("base64") };
}

export async function isCarriedOut({ ctx, head, handles }: ImageReader, intent: Intent): Promise<boolean> {
  const [isTombstoned, earlier] = await Promise.all([tombstonesOf(ctx, head), awaitingRemoval(ctx, head)]);
  const revisions = [...new HandleSet(Buffer.from(intent.revisions, "base64"))];
  const left = revisions.filter((handle) => !isTombstoned(handle) && !earlier.has(handle));
  if (left.length === 0) return true;
  // A new reader, since the caller's may have listed the markers before that try's landed.
  const marked = new Set((await new ImageReader(ctx, head, handles).tail.indexOf("revision")).deleted());
  return left.every((handle) => marked.has(handle));
}
