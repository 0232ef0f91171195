import { SortedList } from "../../kernel/common/sorted-list.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import type { Handle } from "../journal/handles.ts";
import type { MarkedDeletion } from "./deletions.ts";
import { isDeletedBy } from "./deletions.ts";
import type { TailRecord } from "./drafts.ts";
import { inSaveOrder } from "./save-order.ts";

const byName = (): SortedList<TailRecord> => new SortedList(({ name }) => name, compareUtf8);

function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** What some of a tail's objects hold, ready to be looked up. It does no I/O. */
export class TailIndex {
  /** The ids that have a conditional save. */
  readonly conditionalIds: Set<Handle> = new Set();
  readonly #saves = new Map<Handle, TailRecord[]>();
  readonly #deletions = new Map<Handle, MarkedDeletion[]>();
  readonly #dependents = new Map<Handle, TailRecord[]>();
  readonly #sorted = { revision: byName(), decision: byName() };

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
