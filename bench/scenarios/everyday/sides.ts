import pg from "pg";
import type { StoreClient } from "../../../lib/index.ts";
import { at } from "../../../lib/kernel/common/collections.ts";

export const MEMORY_BYTES = 512;
export const WRITERS = 32;

export interface Memory {
  readonly id: string;
  readonly person: string;
  readonly content: Buffer;
}

/** Somewhere to keep memories. Each call throws unless it has had its effect. */
export interface Side {
  save(memory: Memory, writer: number): Promise<unknown>;
  get(memory: Memory): Promise<void>;
  delete(memory: Memory): Promise<void>;
}

function assertOne(count: number | null, id: string): void {
  if (count !== 1) throw new Error(`${id} was found ${count} times.`);
}

export function forgetgateSide(store: StoreClient): Side {
  return {
    save: ({ id, person, content }) => store.save(id, content, { about: [person] }),
    get: async ({ id }) => assertOne((await store.get(id)) ? 1 : 0, id),
    delete: async ({ id }) => assertOne((await store.delete(id)).deleted, id),
  };
}

/** A new table with these memories among `rows` in all. Like a store, it can find a person's rows. */
export async function withPostgresSide<T>(
  url: string,
  { rows, known }: { readonly rows: number; readonly known: readonly Memory[] },
  work: (side: Side) => Promise<T>,
): Promise<T> {
  const first = new pg.Client(url);
  const connections = [first, ...Array.from({ length: WRITERS - 1 }, () => new pg.Client(url))];
  const side: Side = {
    save: ({ id, person, content }, writer) =>
      at(connections, writer).query("INSERT INTO memories VALUES ($1, $2, $3)", [id, person, content]),
    get: async ({ id }) => assertOne((await first.query("SELECT * FROM memories WHERE id = $1", [id])).rowCount, id),
    delete: async ({ id }) => assertOne((await first.query("DELETE FROM memories WHERE id = $1", [id])).rowCount, id),
  };
  try {
    await Promise.all(connections.map((connection) => connection.connect()));
    await first.query("DROP TABLE IF EXISTS memories");
    await first.query("CREATE TABLE memories (id text NOT NULL, person text NOT NULL, content bytea NOT NULL)");
    await first.query(
      `INSERT INTO memories SELECT 'person-' || left(md5((n / 50)::text), 12) || '/note-' || n % 50,
        'other-' || n / 50 || '@example.com', $2 FROM generate_series(1, $1) AS n`,
      [rows - known.length, Buffer.alloc(MEMORY_BYTES, "x")],
    );
    for (const memory of known) await side.save(memory, 0);
    for (const statement of [
      "ALTER TABLE memories ADD PRIMARY KEY (id)",
      "CREATE INDEX ON memories (person)",
      "ANALYZE memories",
      "CHECKPOINT",
    ]) {
      await first.query(statement);
    }
    return await work(side);
  } finally {
    await Promise.all(connections.map((connection) => connection.end()));
  }
}
