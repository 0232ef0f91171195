import { at, groupBy, sum } from "../../kernel/common/collections.ts";
import { mapConcurrently } from "../../kernel/common/map-concurrently.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Visit } from "../../kernel/ports/object-store.ts";
import { type Located, recordSize } from "./entry.ts";

/** Reading through a gap this wide costs less than another request. */
const MAX_GAP_BYTES = 512 * 1024;

/** `bytes` is the record itself, where it is at hand. */
export type Fetchable = Located & { readonly bytes?: Buffer | undefined };

/** The bytes from `start` to `end` of a stored object, and their place in memory. */
export interface FetchPiece {
  readonly start: number;
  readonly end: number;
  readonly place: number;
  filled: number;
}

type RecordPiece = FetchPiece & { readonly entry: Located };

function nearbyRuns(pieces: RecordPiece[]): RecordPiece[][] {
  const runs: RecordPiece[][] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const piece of pieces.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (piece.start - end > MAX_GAP_BYTES) runs.push([]);
    runs.at(-1)?.push(piece);
    end = piece.end;
  }
  return runs;
}

/** Keeps only the pieces of a scan that starts at `offset`. They are in order and never overlap, but one can repeat. */
export function copyingPieces(pieces: readonly FetchPiece[], memory: Buffer, offset = 0): Visit {
  let firstOpen = 0;
  return (chunk, chunkOffset) => {
    const from = offset + chunkOffset;
    const to = from + chunk.length;
    for (let index = firstOpen, piece = pieces[index]; piece && piece.start < to; piece = pieces[++index]) {
      const next = piece.start + piece.filled;
      piece.filled += chunk.copy(memory, piece.place + piece.filled, next - from, Math.min(piece.end, to) - from);
      if (piece.end <= to) firstOpen = index + 1;
    }
  };
}

async function fetchRun(ctx: Context, run: readonly RecordPiece[], memory: Buffer): Promise<void> {
  const { entry, start: offset } = at(run, 0);
  const length = at(run, run.length - 1).end - offset;
  await ctx[entry.bucket].scan(entry.key, copyingPieces(run, memory, offset), { offset, length });
}

/**
 * The unverified bytes of each record, cut short where they are missing. They are laid back to back in `memory`, in
 * the order asked for. Neighbours share a request.
 */
export async function fetchRecords(
  ctx: Context,
  entries: readonly Fetchable[],
  memory: Buffer = Buffer.allocUnsafe(sum(entries, recordSize)),
): Promise<Buffer[]> {
  let used = 0;
  const pieces = entries.map((entry): RecordPiece => {
    const size = recordSize(entry);
    const filled = entry.bytes?.copy(memory, used, 0, size) ?? 0;
    used += size;
    return { entry, start: entry.offset, end: entry.offset + size, place: used - size, filled };
  });
  const wanted = pieces.filter(({ start, end, filled }) => filled === 0 && end > start);
  const runs = [...groupBy(wanted, ({ entry }) => entry.key).values()].flatMap(nearbyRuns);
  await mapConcurrently(runs, (run) => fetchRun(ctx, run, memory), 16);
  return pieces.map(({ place, filled }) => memory.subarray(place, place + filled));
}
