import { invalid } from "../../kernel/errors/errors.ts";
import { NO_BYTES } from "../../kernel/graft/record.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { type Draft, lostEntry } from "../../storage/catalog/drafts.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import type { Tombstones } from "../../storage/journal/tombstones.ts";
import { RESERVED_PREFIX } from "../../store/saves/save.ts";

// A salvage stages no byte of what was forgotten. But its plan must know what that was: which aliases to bar, and which
// ids have lost their newest revision. So it gets an outline of each such record: handles, edges and a save time.

/**
 * The outline of a forgotten record. Its name becomes a handle, except a reserved id, which names nobody and which the
 * plan needs.
 */
export function outlineOf({ entry }: Draft): Draft {
  const { kind, name, nameHandle, handle, needs, savedAt, sequence } = entry;
  const shown = kind === "revision" && name.startsWith(RESERVED_PREFIX) ? name : nameHandle;
  const outline = { ...lostEntry(handle, shown), kind, nameHandle, needs, savedAt, sequence };
  return { entry: outline, document: NO_BYTES, payload: NO_BYTES };
}

export function isOutline(graph: Graph, row: number): boolean {
  const kind = graph.kind(row);
  return kind !== "content" && kind !== "lost" && graph.number(row, FIELD.documentSize) === 0;
}

/** Refuses an outline of something that was not forgotten, which would be taken in as a record with no bytes. */
export function assertOutlinesForgotten(staged: Graph, isTombstoned: Tombstones): void {
  const outlines = staged.rowsWhere((row) => isOutline(staged, row));
  const forgotten = staged.cascade(outlines.filter((row) => isTombstoned(staged.handle(row))));
  if (outlines.every((row) => forgotten.has(row))) return;
  throw invalid("invalid_part", "A record was sent as forgotten, but neither it nor anything that it needs was.");
}
