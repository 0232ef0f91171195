import { at } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { type Draft, lostEntry } from "../../storage/catalog/drafts.ts";
import { recordSize } from "../../storage/catalog/entry.ts";
import { Graph } from "../../storage/catalog/graph.ts";
import type { Handle } from "../../storage/journal/handles.ts";

/** Builds the catalog block of a staged part. */
export class PartCatalog {
  readonly #block = new Graph();
  readonly #rows = new Map<Handle, number>();
  /** Needs that no earlier row meets, each under the id that it is wanted by. Their rows follow the records'. */
  readonly #outside = new Map<string, { handle: Handle; id: string; digest?: Digest; row: number }>();
  readonly #records: number;
  #offset = 0;

  constructor(records: number) {
    this.#records = records;
  }

  add({ entry, dependencies }: Draft): void {
    const block = this.#block;
    const row = block.length;
    block.setEntry(row, entry);
    block.setNumber(row, FIELD.offset, this.#offset);
    this.#offset += recordSize(entry);
    block.setNeeds(
      row,
      entry.needs.map((handle, index) => this.#rowOf(handle, dependencies && at(dependencies, index))),
    );
    if (entry.kind === "revision") this.#rows.set(entry.handle, row);
  }

  finish(): Graph {
    for (const { handle, id, digest, row } of this.#outside.values()) {
      const entry = lostEntry(handle, id);
      this.#block.setEntry(row, { ...entry, digest: digest ?? entry.digest });
    }
    return this.#block;
  }

  #rowOf(handle: Handle, { id = "", revision }: { id?: string; revision?: Digest } = {}): number {
    const row = this.#rows.get(handle);
    if (row !== undefined && this.#block.name(row) === id) return row;
    const need = this.#outside.get(handle + id) ?? {
      handle,
      id,
      digest: revision,
      row: this.#records + this.#outside.size,
    };
    this.#outside.set(handle + id, need);
    return need.row;
  }
}
