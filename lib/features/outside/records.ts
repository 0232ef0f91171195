import { LRUCache } from "lru-cache";
import { failed, unknownFormat } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";

/** Format 1 had no marks, and no destinations that are deferred or that get identifiers. */
const RECORD_FORMAT = 2;

type Folder = "copies" | "destroyed" | "destinations" | "removed" | "marks" | "restores" | `reports/${string}`;

const cacheOf = perContext(() => new LRUCache<string, object>({ max: 50_000 }));

export function encodeRecord(record: object): string {
  return JSON.stringify({ format: RECORD_FORMAT, ...record });
}

export function decodeRecord<T>(text: string): T {
  const { format, ...record } = JSON.parse(text);
  if (format === 1 || format === RECORD_FORMAT) return record;
  throw unknownFormat("Outside record", format);
}

/** Write-once records in the witness, so that a lost table cannot make a receipt forget what is outside. */
export class Records<T extends object> {
  readonly #ctx: Context;
  readonly #prefix: string;

  constructor(ctx: Context, store: string, folder: Folder) {
    this.#ctx = ctx;
    this.#prefix = `outside/${store}/${folder}/`;
  }

  async ids(): Promise<string[]> {
    return (await this.#ctx.witness.list(this.#prefix)).map(({ key }) => key.slice(this.#prefix.length));
  }

  async find(id: string): Promise<T | undefined> {
    const key = this.#prefix + id;
    const cached = cacheOf(this.#ctx).get(key);
    if (cached) return cached as T;
    const bytes = await this.#ctx.witness.get(key);
    const record = bytes && decodeRecord<T>(bytes.toString());
    cacheOf(this.#ctx).set(key, record);
    return record;
  }

  async get(id: string): Promise<T> {
    const record = await this.find(id);
    if (!record) throw failed("witness_damaged", `The witness object ${this.#prefix}${id} is missing.`);
    return record;
  }

  /** Gives the record that stands, which is the first one written. */
  async add(id: string, record: T): Promise<T> {
    await this.#ctx.witness.put(this.#prefix + id, Buffer.from(encodeRecord(record)), { ifAbsent: true });
    return this.get(id);
  }
}
