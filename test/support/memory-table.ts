import type { Table, TableItem, TableQuery, WriteCondition } from "../../lib/kernel/ports/table.ts";

export type TableSnapshot = readonly TableItem[];

export class MemoryTable implements Table {
  /** Values by partition, then by key. */
  readonly partitions = new Map<string, Map<string, string>>();

  /** Every item of every partition. */
  snapshot(): TableSnapshot {
    return [...this.partitions].flatMap(([partition, rows]) =>
      [...rows].map(([key, value]) => ({ partition, key, value })),
    );
  }

  restore(snapshot: TableSnapshot): void {
    this.partitions.clear();
    for (const item of snapshot) this.set(item);
  }

  set({ partition, key, value }: TableItem): void {
    this.partitions.set(partition, (this.partitions.get(partition) ?? new Map()).set(key, value));
  }

  async get(partition: string, key: string): Promise<string | undefined> {
    return this.partitions.get(partition)?.get(key);
  }

  async put(item: TableItem, condition?: WriteCondition): Promise<boolean> {
    const current = this.partitions.get(item.partition)?.get(item.key);
    if (condition && current !== (condition === "absent" ? undefined : condition.value)) return false;
    this.set(item);
    return true;
  }

  async query(partition: string, { from, to, descending, limit }: TableQuery = {}): Promise<TableItem[]> {
    const rows = [...(this.partitions.get(partition) ?? [])]
      .filter(([key]) => (from === undefined || key >= from) && (to === undefined || key <= to))
      .sort(([a], [b]) => (a < b ? -1 : 1));
    if (descending) rows.reverse();
    return rows.slice(0, limit).map(([key, value]) => ({ partition, key, value }));
  }

  async delete(partition: string, key: string): Promise<void> {
    this.partitions.get(partition)?.delete(key);
  }
}
