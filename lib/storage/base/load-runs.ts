import { pMapIterable } from "p-map";
import { at, sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { bulkConcurrency } from "../../kernel/ports/bulk-limit.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { FIELD } from "../catalog/catalog.ts";
import { unlessDamaged } from "../catalog/entry.ts";
import type { Inventory } from "../catalog/inventory.ts";
import type { Handle } from "../journal/handles.ts";
import { HANDLE_BYTES } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import { descriptorKey } from "../layout.ts";
import type { CatalogLeaf } from "./catalog-leaf.ts";
import type { CatalogSpan, Descriptor, Run, TableSpan } from "./descriptor.ts";
import { readDescriptor } from "./descriptor.ts";
import { loadFormerRun } from "./former-catalog.ts";
import { isPackId, packOf } from "./pack-table.ts";
import { PinnedReader } from "./pinned-reader.ts";
import { RecordPlaces } from "./record-places.ts";
import { allLeaves } from "./span-tree.ts";

/** The rows that one leaf has added, from `first` on, and the handles that they need. */
interface LoadedLeaf {
  readonly first: number;
  readonly length: number;
  readonly needs: Buffer;
}

/** Adds a run's rows without their edges. What cannot be read gets lost rows, named by the damaged object. */
async function loadRows(
  inventory: Inventory,
  reader: PinnedReader,
  site: Site,
  run: Run,
  place: number,
): Promise<LoadedLeaf[]> {
  const unreadable: TableSpan[] = [];
  const [table, spans] = await Promise.all([
    allLeaves(reader, run.table, { onDamage: (node) => unreadable.push(node) }),
    allLeaves(reader, run.catalog, { onDamage: ({ key, rows }) => inventory.addLostRows(key, rows) }),
  ]);
  const places = new RecordPlaces({ handles: inventory.handles, site, run }, table);
  const containers = new Map<TableSpan, number>();
  for (const pack of table.filter(({ id }) => isPackId(id)))
    containers.set(pack, inventory.containers.push({ site, key: pack.key, pack: packOf(pack), run: place }) - 1);
  const worked = takingTurns(reader.ctx.clock);
  const read = async (span: CatalogSpan): Promise<[CatalogSpan, CatalogLeaf | undefined]> => [
    span,
    await unlessDamaged(reader.leaf(span)),
  ];
  const loaded: LoadedLeaf[] = [];
  for await (const [span, leaf] of pMapIterable(spans, read, { concurrency: bulkConcurrency(reader.ctx) })) {
    const first = inventory.length;
    if (!leaf) {
      inventory.addLostRows(span.key, span.rows);
      continue;
    }
    inventory.appendBlock(leaf.block);
    loaded.push({ first, length: leaf.length, needs: Buffer.from(leaf.needs) });
    for (let index = 0, row = first; index < leaf.length; index++, row++) {
      // The block has counted its needs on from the inventory's edges, and `addEdges` wants them from the leaf's.
      inventory.setNumber(row, FIELD.firstNeed, inventory.number(row, FIELD.firstNeed) - inventory.edges.length);
      const found = places.find(inventory, row);
      if (!found) {
        inventory.markLost(row, unreadable[0]?.key ?? span.key);
        continue;
      }
      inventory.placeSealed(row, {
        container: containers.get(found.pack) as number,
        offset: found.offset,
        blob: found.blob,
        ordinal: leaf.ordinal(index),
        owner: leaf.owner(index),
      });
    }
    await worked(leaf.length);
  }
  return loaded;
}

function addEdges(
  inventory: Inventory,
  { first, length, needs }: LoadedLeaf,
  standIn: (handle: Handle) => number,
): void {
  const packed = new DataView(needs.buffer, needs.byteOffset, needs.length);
  for (let row = first; row < first + length; row++) {
    const start = inventory.number(row, FIELD.firstNeed) * HANDLE_BYTES;
    const end = start + inventory.number(row, FIELD.needCount) * HANDLE_BYTES;
    inventory.setNumber(row, FIELD.firstNeed, inventory.edges.length);
    for (let offset = start; offset < end; offset += HANDLE_BYTES) {
      inventory.edges.push(
        inventory.byHandle.firstAt(packed, offset) ?? standIn(needs.toString("hex", offset, offset + HANDLE_BYTES)),
      );
    }
  }
}

/**
 * Loads whole runs, from the one at `firstRun` on, into an inventory that has no rows yet. `standIn` gives a row for a
 * needed handle that none of them has.
 */
export async function loadRuns(
  ctx: Context,
  inventory: Inventory,
  site: Site,
  { runs, firstRun, standIn }: { runs: readonly Run[]; firstRun: number; standIn(handle: Handle): number },
): Promise<void> {
  const reader = new PinnedReader(ctx, site.bucket, { afresh: true });
  // The margin spares a copy of every row when the tail is added.
  inventory.reserve(Math.ceil(sum(runs.slice(firstRun), ({ rows }) => rows) * 1.06));
  const leaves: LoadedLeaf[][] = [];
  for (let place = firstRun; place < runs.length; place++)
    leaves.push(await loadRows(inventory, reader, site, at(runs, place), place));
  const worked = takingTurns(ctx.clock);
  for (const leaf of leaves.flat()) {
    addEdges(inventory, leaf, standIn);
    await worked(leaf.length);
  }
}

/** Loads all of a base into an inventory that has no rows yet. Gives its descriptor, unless that is damaged. */
export async function loadBase(
  ctx: Context,
  inventory: Inventory,
  site: Site,
  pin: Digest,
): Promise<Descriptor | undefined> {
  const descriptor = await unlessDamaged(readDescriptor(site, pin));
  if (!descriptor) return void inventory.addUnreadable(descriptorKey(site));
  const { runs, isFormer } = descriptor;
  if (isFormer) {
    for (const run of runs) await loadFormerRun(ctx, inventory, site, run);
    return descriptor;
  }
  // A needed handle with no row lay in a damaged leaf, so one of that leaf's lost rows stands for it.
  const taken = new Map<Handle, number>();
  let spare: number[] | undefined;
  const standIn = (handle: Handle): number => {
    spare ??= [...inventory.lost].reverse();
    const row = taken.get(handle) ?? spare.pop() ?? inventory.rowOrLost(handle);
    taken.set(handle, row);
    return row;
  };
  await loadRuns(ctx, inventory, site, { runs, firstRun: 0, standIn });
  return descriptor;
}
