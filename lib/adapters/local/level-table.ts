import { LRUCache } from "lru-cache";
import { at } from "../../kernel/common/collections.ts";
import type { Table, TableItem, TableQuery, WriteCondition } from "../../kernel/ports/table.ts";
import { Pacer } from "../../kernel/ports/turns.ts";
import { GroupRunner, KeyedQueue } from "./queues.ts";
import {
  type Database,
  decodeRow,
  encodeRow,
  partitionEnd,
  partitionPrefix,
  type TableName,
  tablesFault,
} from "./table-rows.ts";

const REMEMBERED_PARTITIONS = 1024;
/** How much a query fetches in one trip to the thread pool. */
const PAGE_BYTES = 2 ** 20;
/** Given text, `getSync` of classic-level 3.0 can cut a key short at a multi-byte character, and miss its row. */
const KEY_AS_BYTES = { keyEncoding: "buffer" } as const;

/** Without `stored`, the row is deleted. */
interface Change {
  readonly address: string;
  readonly stored?: string;
}

/** A table in a LevelDB database. It relies on being the only writer of its rows. */
export class LevelTable implements Table {
  readonly #database: Database;
  readonly #name: TableName;
  readonly #writes = new KeyedQueue();
  /** A trip to the thread pool takes longer than a row does, so concurrent changes share one. */
  readonly #changes = new GroupRunner<Change>(
    (changes) => this.#apply(changes),
    () => Promise.resolve(),
  );
  /** By partition, its last row. Every call on a store asks for that of the journal. */
  readonly #lastRows = new LRUCache<string, Promise<TableItem[]>>({ max: REMEMBERED_PARTITIONS });
  /** Many reads are answered without waiting, so a loop of them would otherwise keep all other work from running. */
  readonly #pacer = new Pacer();

  constructor(database: Database, name: TableName) {
    this.#database = database;
    this.#name = name;
  }

  get(partition: string, key: string): Promise<string | undefined> {
    return this.#using(() => this.#read(partitionPrefix(this.#name, partition) + key));
  }

  put({ partition, key, value }: TableItem, condition?: WriteCondition): Promise<boolean> {
    return this.#write(partition, key, async (address) => {
      if (condition && this.#read(address) !== (condition === "absent" ? undefined : condition.value)) return false;
      await this.#changes.add({ address, stored: encodeRow(address, value) });
      return true;
    });
  }

  query(partition: string, query: TableQuery = {}): Promise<TableItem[]> {
    const wantsLast = query.descending && query.limit === 1 && query.from === undefined && query.to === undefined;
    return this.#using(() => (wantsLast ? this.#lastRow(partition) : this.#scan(partition, query)));
  }

  delete(partition: string, key: string): Promise<void> {
    return this.#write(partition, key, (address) => this.#changes.add({ address }));
  }

  /** Resolves when the writes that were asked for so far have ended. */
  settled(): Promise<void> {
    return this.#writes.settled();
  }

  #apply(changes: readonly Change[]): Promise<void> {
    const { address, stored } = at(changes, 0);
    // A batch of one is slower than its change alone.
    if (changes.length === 1)
      return stored === undefined ? this.#database.del(address) : this.#database.put(address, stored);
    const batch = this.#database.batch();
    for (const { address, stored } of changes) {
      if (stored === undefined) batch.del(address);
      else batch.put(address, stored);
    }
    return batch.write();
  }

  #read(address: string): string | undefined {
    const stored = this.#database.getSync(address, KEY_AS_BYTES);
    return stored === undefined ? undefined : decodeRow(address, stored);
  }

  async #scan(partition: string, { from = "", to, descending = false, limit }: TableQuery): Promise<TableItem[]> {
    const prefix = partitionPrefix(this.#name, partition);
    const end = to === undefined ? { lt: partitionEnd(prefix) } : { lte: prefix + to };
    const range = { gte: prefix + from, ...end, reverse: descending, limit: limit ?? Number.POSITIVE_INFINITY };
    const rows = await this.#database.iterator({ ...range, highWaterMarkBytes: PAGE_BYTES }).all();
    return rows.map(([address, stored]) => ({
      partition,
      key: address.slice(prefix.length),
      value: decodeRow(address, stored),
    }));
  }

  async #lastRow(partition: string): Promise<TableItem[]> {
    let rows = this.#database.status === "open" ? this.#lastRows.get(partition) : undefined;
    if (!rows) {
      rows = this.#scan(partition, { descending: true, limit: 1 });
      // A scan that runs beside a write may miss it, so its answer must not be given to later callers.
      if (this.#writes.size === 0) this.#lastRows.set(partition, rows);
      rows.catch(() => this.#lastRows.delete(partition));
    }
    return [...(await rows)];
  }

  /** Writes to one row take turns, so none can come between the check of a condition and its write. */
  #write<T>(partition: string, key: string, change: (address: string) => Promise<T>): Promise<T> {
    const address = partitionPrefix(this.#name, partition) + key;
    this.#lastRows.delete(partition);
    return this.#writes.run(address, () => this.#using(() => change(address)));
  }

  async #using<T>(use: () => T | Promise<T>): Promise<T> {
    if (this.#pacer.due) await this.#pacer.rest();
    try {
      return await use();
    } catch (error) {
      throw tablesFault(this.#database, error);
    }
  }
}
