import { at, groupBy } from "../core/collections.ts";
import type { Context } from "../core/context.ts";
import { conflict, invalid, notFound, refused } from "../core/errors.ts";
import { EVIDENCE_PREFIX, recordOf } from "../evidence/names.ts";
import { forkedRows } from "../evidence/planning.ts";
import { NO_BYTES } from "../graft/record.ts";
import { FIELD } from "../image/catalog.ts";
import { documentDraft } from "../image/drafts.ts";
import type { Inventory } from "../image/inventory.ts";
import { stagingAt } from "../image/layout.ts";
import { loadSealed, unlessDamaged } from "../image/load-inventory.ts";
import { readDocuments } from "../image/records.ts";
import { loadStaged } from "../image/staged-parts.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { assertCurrent } from "../journal/gate.ts";
import { epochOf, type Tombstones, tombstonesOf } from "../journal/tombstones.ts";
import type { Source } from "../requests/request.ts";
import { assertOriginCurrent } from "../transfer/origin.ts";

/** What came of adding other copies of the store to its inventory. */
export interface Merge {
  added: number;
  forgotten: number;
  orphans: number;
  readonly divergedStreams: Set<string>;
}

const newMerge = (): Merge => ({ added: 0, forgotten: 0, orphans: 0, divergedStreams: new Set() });

/** Two records of one stream under one number. */
export function isFork(inventory: Inventory, stream: string, others: Inventory, rows: readonly number[]): boolean {
  const sequenceOf = (from: Inventory, row: number): number => from.number(row, FIELD.sequence);
  const known = new Map(inventory.byName.all(stream).map((row) => [sequenceOf(inventory, row), inventory.handle(row)]));
  return rows.some((row) => (known.get(sequenceOf(others, row)) ?? others.handle(row)) !== others.handle(row));
}

interface MergeRules {
  readonly isTombstoned: Tombstones | undefined;
  readonly takesOrphans: boolean;
  readonly prefersIncoming: boolean;
}

function forgottenRows(incoming: Inventory, isTombstoned: Tombstones | undefined): number[] {
  return isTombstoned ? incoming.rowsWhere((row) => isTombstoned(incoming.handle(row))) : [];
}

function merge(live: Inventory, incoming: Inventory, rules: MergeRules, into: Merge): void {
  const forgotten = incoming.cascade(forgottenRows(incoming, rules.isTombstoned));
  const forked = forkedRows(live, incoming);
  // A trail is a history, as a stream is, and is reported in the same way.
  for (const row of forked) into.divergedStreams.add(EVIDENCE_PREFIX + recordOf(incoming.name(row)));
  const broken = incoming.cascade([...incoming.lost, ...forked], { wholeStreams: false });
  const usable = incoming.rowsWhere((row) => !forgotten.has(row) && !broken.has(row));
  const decisions = usable.filter((row) => incoming.kind(row) === "decision");
  for (const [stream, rows] of groupBy(decisions, (row) => incoming.nameHandle(row))) {
    if (isFork(live, stream, incoming, rows)) into.divergedStreams.add(incoming.name(at(rows, 0)));
  }
  const taken = usable.filter((row) => {
    const kind = incoming.kind(row);
    if (kind === "content" && !rules.takesOrphans) into.orphans++;
    return kind === "content"
      ? rules.takesOrphans
      : kind !== "decision" || !into.divergedStreams.has(incoming.name(row));
  });
  into.forgotten += forgotten.size;
  into.added += live.absorb(incoming, taken, rules.prefersIncoming);
}

async function loadSource(ctx: Context, head: JournalEntry, live: Inventory, source: Source): Promise<Inventory> {
  if (source.kind === "backup") {
    if (!source.salvage) assertCurrent(head, source.generation, "restore");
    const backup = head.backups.find(({ image }) => image.name === source.name);
    if (!backup) throw notFound("unknown_backup", `Store ${head.store} has no backup ${source.name}.`);
    return loadSealed(ctx, head.store, "backups", backup.image);
  }
  await assertOriginCurrent(ctx, source);
  const site = stagingAt(ctx, head.store, source.name);
  const staged = source.epoch === epochOf(head) && (await unlessDamaged(loadStaged(live.handles, site, source.parts)));
  if (staged) return staged;
  throw conflict("interrupted", "The staged copy is incomplete or damaged, or a Forget disposed of it. Send it again.");
}

/** Edges to unreadable catalog rows say nothing of what they stood for, but the documents do. */
async function relink(ctx: Context, live: Inventory): Promise<void> {
  for (const row of live.rowsWhere((row) => live.needs(row).some((need) => live.lost.has(need)))) {
    const entry = live.locate(row);
    const { kind } = entry;
    if (kind === "lost" || kind === "content") continue;
    const needsOf = (document: Buffer): readonly string[] =>
      documentDraft(live.handles, kind, document, NO_BYTES, 0).entry.needs;
    const [needs] = (await unlessDamaged(readDocuments(ctx, [entry], needsOf))) ?? [];
    if (needs)
      live.setNeeds(
        row,
        needs.map((need) => live.rowOrLost(need)),
      );
  }
}

async function tombstonesIfAny(ctx: Context, head: JournalEntry): Promise<Tombstones | undefined> {
  return head.tombstones.length > 0 ? tombstonesOf(ctx, head) : undefined;
}

/** Adds an import or a backup to the live inventory. A restore trusts the source's bytes over the store's. */
export async function takeIn(
  ctx: Context,
  head: JournalEntry,
  live: Inventory,
  source: Source,
  kind: "import" | "restore",
): Promise<Merge> {
  const incoming = await loadSource(ctx, head, live, source);
  for (const row of incoming.lost) {
    throw invalid("damaged_source", `The source is damaged: ${incoming.name(row)} cannot be read.`);
  }
  const isTombstoned = await tombstonesIfAny(ctx, head);
  for (const row of source.salvage ? [] : forgottenRows(incoming, isTombstoned)) {
    throw refused("forgotten", `The source holds ${incoming.kind(row)} ${incoming.digest(row)}, which was forgotten.`, {
      next: `Run the ${kind} again with --salvage, which takes in only what was not forgotten.`,
    });
  }
  if (kind === "restore" && live.lost.size > 0) await relink(ctx, live);
  const result = newMerge();
  merge(live, incoming, { isTombstoned, takesOrphans: !isTombstoned, prefersIncoming: kind === "restore" }, result);
  return result;
}

/** A new backup holds every survivor of the older ones, even one that the live image has lost, so they can go. */
export async function takeInOlderBackups(ctx: Context, head: JournalEntry, live: Inventory): Promise<Merge> {
  const rules = { isTombstoned: await tombstonesIfAny(ctx, head), takesOrphans: false, prefersIncoming: false };
  const result = newMerge();
  for (const { image } of head.backups.toReversed()) {
    merge(live, await loadSealed(ctx, head.store, "backups", image), rules, result);
  }
  return result;
}
