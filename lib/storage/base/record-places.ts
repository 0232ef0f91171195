import { type Catalog, FIELD } from "../catalog/catalog.ts";
import type { Handles } from "../journal/handles.ts";
import { baseBlobKey, type Site } from "../layout.ts";
import type { Run, TableSpan } from "./descriptor.ts";
import { currentOffset, isPackId, notInTable, packId, packNumber, payloadId, TABLE_SHAPE } from "./pack-table.ts";
import type { PinnedReader } from "./pinned-reader.ts";
import { findLeaves } from "./span-tree.ts";

/** Where a record of a run lies now. */
export interface RecordPlace {
  readonly pack: TableSpan;
  readonly offset: number;
  /** The key of its large payload, if it has one. */
  readonly blob: string | undefined;
}

/** A run, and what it takes to name its objects. */
export interface RunAtSite {
  readonly handles: Handles;
  readonly site: Site;
  readonly run: Run;
}

/** Says where the records of a run lie, from entries of its table. Rows must be as their leaf has them. */
export class RecordPlaces {
  readonly #of: RunAtSite;
  readonly #packs = new Map<number, TableSpan>();
  readonly #payloads = new Map<string, string>();

  constructor(of: RunAtSite, table: readonly TableSpan[]) {
    this.#of = of;
    for (const span of table) {
      if (isPackId(span.id)) this.#packs.set(packNumber(span.id), span);
      else this.#payloads.set(span.id, span.key);
    }
  }

  /** Reads just the entries that these rows need. */
  static async forRows(
    reader: PinnedReader,
    of: RunAtSite,
    wanted: readonly { readonly rows: Catalog; readonly row: number }[],
  ): Promise<RecordPlaces> {
    const ids = new Set<string>();
    for (const { rows, row } of wanted) {
      ids.add(packId(rows.number(row, FIELD.container)));
      if (rows.isExternal(row)) ids.add(payloadId(of.handles, rows.content(row)));
    }
    const found = await findLeaves(reader, TABLE_SHAPE, of.run.table, ids);
    return new RecordPlaces(
      of,
      found.map(([span]) => span),
    );
  }

  /** Nothing if the table lacks its pack or its large payload. */
  find(rows: Catalog, row: number): RecordPlace | undefined {
    const pack = this.#packs.get(rows.number(row, FIELD.container));
    const isExternal = rows.isExternal(row);
    const blob = isExternal ? this.#payloadKey(rows, row) : undefined;
    if (!pack || (isExternal && blob === undefined)) return undefined;
    return { pack, offset: currentOffset(pack.holes, rows.number(row, FIELD.offset)), blob };
  }

  /** Like `find`, but what the table lacks is damage. */
  get(rows: Catalog, row: number): RecordPlace {
    const place = this.find(rows, row);
    if (place) return place;
    const { handles, run } = this.#of;
    const pack = rows.number(row, FIELD.container);
    throw notInTable(run, this.#packs.has(pack) ? payloadId(handles, rows.content(row)) : packId(pack));
  }

  #payloadKey(rows: Catalog, row: number): string | undefined {
    const { handles, site, run } = this.#of;
    const content = rows.content(row);
    return run.isFormer
      ? baseBlobKey(site, handles("content", content))
      : this.#payloads.get(payloadId(handles, content));
  }
}
