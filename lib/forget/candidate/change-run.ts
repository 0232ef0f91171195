import pMap from "p-map";
import { groupBy, sum } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { takingTurns } from "../../kernel/ports/turns.ts";
import { CATALOG_SHAPE, LeafBuilder } from "../../storage/base/catalog-leaf.ts";
import type { CatalogSpan, Run, TableSpan } from "../../storage/base/descriptor.ts";
import type { ByteSpan } from "../../storage/base/pack-table.ts";
import { cutOut, findInTable, packId, packOf, payloadId, TABLE_SHAPE } from "../../storage/base/pack-table.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { sharesObject } from "../../storage/catalog/inventory.ts";
import { HANDLE_BYTES } from "../../storage/journal/handles.ts";
import type { Blueprint } from "../planner/blueprint.ts";
import type { BackupMirror } from "./backup-mirror.ts";
import type { DraftRun } from "./candidate.ts";
import type { PoolWriter } from "./pool-writer.ts";
import { rewriteTree } from "./rewrite-tree.ts";

/** The rows of one run that the next image drops, and those that it keeps with a later save time. */
export interface RunChanges {
  readonly removed: readonly number[];
  readonly retimed: readonly number[];
}

/** The ids of the large payloads that no row left in their run has. */
function unusedPayloads({ inventory, keeps }: Blueprint, removed: readonly number[]): Set<string> {
  const byContent = new Map(
    removed.filter((row) => inventory.isExternal(row)).map((row) => [inventory.content(row), row]),
  );
  const isUsed = ([content, row]: [Digest, number]): boolean =>
    inventory.byContent.all(content).some((other) => keeps(other) && sharesObject(inventory, row, other));
  return new Set(
    [...byContent].filter((entry) => !isUsed(entry)).map(([content]) => payloadId(inventory.handles, content)),
  );
}

/**
 * A run of the live base, for the next image. It writes the catalog leaves that change, and plans the trimming of the
 * packs that lose records. The index stays as it is. With a mirror, all that does not change is copied for a backup.
 */
export async function changeRun(
  pool: PoolWriter,
  blueprint: Blueprint,
  run: Run,
  { removed, retimed }: RunChanges,
  mirror?: BackupMirror,
): Promise<DraftRun> {
  const { inventory } = blueprint;
  const { ctx } = pool.candidate;
  const source = new PinnedReader(ctx, "content");
  const rowAt = new Map([...retimed, ...removed].map((row) => [inventory.ordinals.get(row), row]));
  const cuts: { id: string; span: ByteSpan }[] = [];
  const worked = takingTurns(ctx.clock);

  const changeLeaf = async (span: CatalogSpan): Promise<CatalogSpan | undefined> => {
    const leaf = await source.leaf(span);
    const { rows, needs } = leaf;
    await worked(leaf.length);
    const builder = new LeafBuilder(leaf.length);
    let isRetimed = span.retimed;
    for (let index = 0; index < leaf.length; index++) {
      const placement = leaf.placement(index);
      const row = rowAt.get(placement.ordinal);
      if (row !== undefined && !blueprint.keeps(row)) {
        cuts.push({ id: packId(placement.pack), span: [placement.offset, placement.offset + rows.recordSize(index)] });
        continue;
      }
      builder.add(rows, index, placement);
      const firstNeed = rows.number(index, FIELD.firstNeed);
      for (let need = 0; need < rows.number(index, FIELD.needCount); need++)
        builder.addNeed(needs, (firstNeed + need) * HANDLE_BYTES);
      if (row === undefined) continue;
      builder.rows.setSavedAt(builder.rows.length - 1, inventory.savedAt(row), inventory.clockSecond(row));
      isRetimed = true;
    }
    if (builder.rows.length === 0) return undefined;
    const { bytes, summary } = builder.encode();
    return { ...(await pool.put("leaf", bytes)), height: 0, ...summary, retimed: isRetimed };
  };

  const twin = mirror?.twinOf(run);
  const job = { nodeKind: "node", source, pool, mirror } as const;
  const catalog = await rewriteTree(
    { ...job, shape: CATALOG_SHAPE, changeLeaf: (span) => pool.limit(changeLeaf, span) },
    run.catalog,
    rowAt.keys(),
    twin?.catalog,
  );
  if (mirror) {
    const table = await rewriteTree(
      { ...job, shape: TABLE_SHAPE, changeLeaf: async (span) => span },
      run.table,
      [],
      twin?.table,
    );
    return { ...run, catalog, table, index: await pMap(run.index, (part) => mirror.copyOf(part, twin?.index)) };
  }

  const cutsByPack = groupBy(cuts, ({ id }) => id);
  const payloads = unusedPayloads(blueprint, removed);
  const entryOf = await findInTable(source, run, [...cutsByPack.keys(), ...payloads]);
  const tableChanges: Record<string, TableSpan | null> = Object.fromEntries(Array.from(payloads, (id) => [id, null]));
  for (const id of [...cutsByPack.keys()].sort()) {
    const pack = entryOf(id);
    const { holes, spans } = cutOut(pack, cutsByPack.get(id)?.map(({ span }) => span) ?? []);
    const from = { bucket: "content", key: pack.key, ...packOf(pack) } as const;
    tableChanges[id] = spans.length > 0 ? { ...pack, ...pool.trim(from, spans), holes } : null;
  }
  return {
    ...run,
    rows: run.rows - cuts.length,
    packedBytes: run.packedBytes - sum(cuts, ({ span: [start, end] }) => end - start),
    largePayloadBytes: run.largePayloadBytes - sum(payloads, (id) => entryOf(id).size),
    catalog,
    tableChanges,
  };
}
