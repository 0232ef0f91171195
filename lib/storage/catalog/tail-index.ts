import { at, partitionPoint } from "../../kernel/common/collections.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Handle } from "../journal/handles.ts";
import type { MarkedDeletion } from "./deletions.ts";
import { isDeletedBy } from "./deletions.ts";
import type { TailRecord } from "./drafts.ts";
import { inSaveOrder } from "./save-order.ts";

/** More new records than this are sorted in together, and not one by one. */
const FEW_RECORDS = 32;

const byName = (a: TailRecord, b: TailRecord): number => compareUtf8(a.name, b.name);

function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** Records in order of name. They are sorted only when someone asks. */
class SortedRecords {
  #sorted: TailRecord[] = [];
  #unsorted: TailRecord[] = [];

  add(record: TailRecord): void {
    this.#unsorted.push(record);
  }

  withPrefix(prefix: string): TailRecord[] {
    if (this.#unsorted.length > FEW_RECORDS) this.#sorted = this.#sorted.concat(this.#unsorted).sort(byName);
    else for (const record of this.#unsorted) this.#sorted.splice(this.#placeOf(record.name), 0, record);
    this.#unsorted = [];
    const sorted = this.#sorted;
    const start = this.#placeOf(prefix);
    const count = partitionPoint(sorted.length - start, (index) => at(sorted, start + index).name.startsWith(prefix));
    return sorted.slice(start, start + count);
  }

  #placeOf(name: string): number {
    return partitionPoint(this.#sorted.length, (index) => compareUtf8(at(this.#sorted, index).name, name) < 0);
  }
}

/** What some of a tail's objects hold, ready to be looked up. It does no I/O. */
export class TailIndex {
  /** The ids that have a conditional save. */
  readonly conditionalIds: Set<Handle> = new Set();
  readonly #saves = new Map<Handle, TailRecord[]>();
  readonly #deletions = new Map<Handle, MarkedDeletion[]>();
  readonly #dependents = new Map<Handle, TailRecord[]>();
  readonly #sorted = { revision: new SortedRecords(), decision: new SortedRecords() };

  addRecords(records: readonly TailRecord[]): void {
    for (const record of records) {
      const { kind, nameHandle, needs, position } = record;
      if (kind === "revision") addTo(this.#saves, nameHandle, record);
      if (kind === "revision" || kind === "decision") this.#sorted[kind].add(record);
      if (position) this.conditionalIds.add(nameHandle);
      for (const need of needs) addTo(this.#dependents, need, record);
    }
  }

  addDeletions(deletions: Iterable<MarkedDeletion>): void {
    for (const deletion of deletions) addTo(this.#deletions, deletion.name, deletion);
  }

  get hasDeletions(): boolean {
    return this.#deletions.size > 0;
  }

  /** In no order. */
  savesOf(id: Handle): readonly TailRecord[] {
    return this.#saves.get(id) ?? [];
  }

  deletionsOf(name: Handle): readonly MarkedDeletion[] {
    return this.#deletions.get(name) ?? [];
  }

  dependentsOf(handle: Handle): readonly TailRecord[] {
    return this.#dependents.get(handle) ?? [];
  }

  /** In order of name. */
  withPrefix(kind: "revision" | "decision", prefix: string): TailRecord[] {
    return this.#sorted[kind].withPrefix(prefix);
  }

  /** The records that the markers name. These stay deleted whatever else is written. */
  *namedAsDeleted(): Generator<Handle> {
    for (const deletions of this.#deletions.values()) for (const { revisions } of deletions) yield* revisions;
  }

  /** Those, and the saves that a delete has overtaken. A later save of the same revision can still undo the latter. */
  *deleted(): Generator<Handle> {
    yield* this.namedAsDeleted();
    for (const [name, deletions] of this.#deletions) {
      for (const save of inSaveOrder(this.savesOf(name))) if (isDeletedBy(deletions, save)) yield save.handle;
    }
  }
}
