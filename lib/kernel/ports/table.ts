export interface TableItem {
  readonly partition: string;
  readonly key: string;
  /** JSON text, kept byte for byte. */
  readonly value: string;
}

export interface TableQuery {
  /** Inclusive bounds on the key. */
  readonly from?: string;
  readonly to?: string;
  readonly descending?: boolean;
  readonly limit?: number;
}

/** A write happens only if the key is absent, or only if it still holds this value. */
export type WriteCondition = "absent" | { readonly value: string };

/** Reads are strongly consistent. A missing or unreachable table throws; it never reads as empty. */
export interface Table {
  get(partition: string, key: string): Promise<string | undefined>;
  /** False if the condition does not hold. A retried request can meet its own write. */
  put(item: TableItem, condition?: WriteCondition): Promise<boolean>;
  query(partition: string, query?: TableQuery): Promise<TableItem[]>;
  delete(partition: string, key: string): Promise<void>;
}
