import { buffer } from "node:stream/consumers";
import { AWS_HOSTING } from "../../../lib/adapters/aws/aws-hosting.ts";
import { localHosting } from "../../../lib/adapters/local/local-hosting.ts";
import { HOOKS } from "../../../lib/app/hooks.ts";
import { type Context, DEFAULT_TUNING, type Hooks, type Keys } from "../../../lib/kernel/ports/context.ts";
import type { ByteRange } from "../../../lib/kernel/ports/object-store.ts";
import type { MemoryObjectStore } from "../../support/memory-object-store.ts";
import type { MemoryTable } from "../../support/memory-table.ts";
import type { World } from "./world.ts";

export class InjectedFault extends Error {
  override readonly name = "InjectedFault";
}

const HANDLE_KEY = Buffer.alloc(32, 7);

/** Real signatures are random, and nothing here verifies one. */
const keys: Keys = {
  handleKey: async () => HANDLE_KEY,
  sign: async () => Buffer.alloc(64),
  publicKey: async () => ({ kid: "simulation" }),
  wrap: async (key) => Buffer.from(key),
  unwrap: async (key) => Buffer.from(key),
};

const tuning = {
  ...DEFAULT_TUNING,
  packBytes: 4096,
  smallPackBytes: 700,
  inlineBytes: 256,
  catalogBlockRows: 3,
  longTail: 24,
  writeMilliseconds: 60_000,
};

/** A write that no signal can end lands within the margin that disposal adds to the write deadline. */
const IN_FLIGHT_MILLISECONDS = 25_000;
const DELAYS = [50, 300, 1500, 10_000, 50_000, 120_000];
const NEVER = (): Promise<never> => new Promise(() => {});

interface Call<T> {
  readonly name: string;
  readonly writes?: boolean;
  readonly signal?: AbortSignal;
  readonly apply: () => Promise<T>;
}

/** The product's own hooks, which also count the candidates that are sealed from a partly loaded store. */
function countingHooks(world: World): Hooks {
  const sealing: Hooks["sealing"] = (candidate, blueprint, carryOver) => {
    const additions = HOOKS.sealing(candidate, blueprint, carryOver);
    if (!blueprint.around) return additions;
    world.count(`layout: partial plans for ${candidate.site.bucket}`);
    // The second call follows the first write that comes after the plan.
    let calls = 0;
    const catchUp = () => {
      if (++calls === 2) world.count("layout: partial plans with late writes");
      return additions.catchUp();
    };
    return { start: () => additions.start(), catchUp };
  };
  return { ...HOOKS, sealing };
}

/** One Lambda, or the owner of a local folder: a context of its own, whose every call to storage can go wrong. */
export class Process {
  readonly ctx: Context & { post(url: URL, purge): Promise<string | undefined> };
  alive = true;
  readonly #world: World;
  readonly #name: string;
  readonly #callers = new Set<(error: Error) => void>();

  /** Its clock runs `skew` milliseconds ahead. */
  constructor(world: World, name: string, skew: number) {
    this.#world = world;
    this.#name = name;
    const { scheduler, storage, executions, isLocal } = world;
    this.ctx = {
      content: this.#bucket("content", storage.content),
      backups: this.#bucket("backups", storage.backups),
      witness: this.#bucket("witness", storage.witness),
      journal: this.#table("journal", storage.journal),
      work: this.#table("work", storage.work),
      workflow: {
        start: (request, run) =>
          this.#call({ name: `start ${run}`, apply: async () => executions.start(request, run) }),
        wake: (token) => this.#call({ name: `wake ${token}`, apply: async () => executions.wake(token) }),
        isAlive: (run) => this.#call({ name: `isAlive ${run}`, apply: async () => executions.isAlive(run) }),
      },
      post: (url, purge) =>
        this.#call({ name: `post ${url}`, apply: async () => world.receivers.get(url.href).receive(purge) }),
      keys,
      clock: { now: () => scheduler.now + skew, sleep: (milliseconds) => this.#pause(milliseconds) },
      random: (length) => scheduler.bytes(length),
      log: (event, fields) => world.keep(`${event} ${JSON.stringify(fields)}`),
      tuning: { ...tuning, ...(world.isLarge && { wholeReadBytes: 0 }), ...world.settings.tuning },
      hooks: countingHooks(world),
      ...(isLocal ? localHosting(name) : AWS_HOSTING),
    };
  }

  /** Rejects if the process dies meanwhile. The work itself just stops, with no `catch` or `finally`. */
  run<T>(work: (ctx: Context) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#callers.add(reject);
      work(this.ctx)
        .then(resolve, reject)
        .finally(() => this.#callers.delete(reject));
    });
  }

  #crash(): Promise<never> {
    if (this.alive) {
      this.alive = false;
      this.#world.replace(this);
      for (const reject of this.#callers) reject(new InjectedFault("crash"));
    }
    return NEVER();
  }

  #pause(milliseconds: number): Promise<void> {
    return new Promise((resolve) => this.#world.scheduler.after(milliseconds, () => this.alive && resolve()));
  }

  async #call<T>({ name, writes = false, signal, apply }: Call<T>): Promise<T> {
    const world = this.#world;
    const { scheduler, isLocal } = world;
    await this.#pause(scheduler.below(40) === 0 ? scheduler.below(100) : scheduler.below(5));
    const fault = world.nextFault(name, writes);
    world.trace?.(`${this.#name} ${name}${fault ? `  <<< ${fault}` : ""}`);
    if (!fault) return apply();
    const longest = writes && !isLocal && (!signal || fault === "zombie") ? IN_FLIGHT_MILLISECONDS : Infinity;
    const delay = Math.min(scheduler.pick(DELAYS), longest);
    if (fault === "crash-before") return this.#crash();
    if (fault === "rollback") world.rollBackJournal();
    if (fault === "lose-tables") world.loseTables();
    if (fault === "stop-execution") world.executions.stopOne();
    if (fault === "slow-call") await this.#pause(delay);
    if (fault === "stall") await this.#pause(scheduler.below(400));
    // A local write ends with its call, but a request to AWS can arrive after its caller has given up.
    if (fault === "zombie" && !isLocal) scheduler.after(delay, () => void apply().catch(() => {}));
    if (fault === "error" || fault === "zombie") throw new InjectedFault(fault);
    const result = await apply();
    if (fault === "crash-after") return this.#crash();
    if (fault === "lost-reply") throw new InjectedFault(fault);
    if (fault === "slow-reply") await this.#pause(delay);
    if (fault !== "repeat") return result;
    await this.#pause(Math.min(delay, 1500));
    return apply();
  }

  /** What comes or goes while a listing is under way may or may not be in it. */
  async #listing<T>(name: string, list: () => Promise<T[]>, keyOf: (item: T) => string): Promise<T[]> {
    const { scheduler } = this.#world;
    const before = await this.#call({ name, apply: list });
    if (scheduler.below(4) > 0) return before;
    await this.#pause(scheduler.below(120));
    const after = await list();
    const sightings = new Map<string, T[]>();
    for (const item of [...before, ...after]) sightings.set(keyOf(item), [...(sightings.get(keyOf(item)) ?? []), item]);
    return [...sightings.keys()]
      .sort()
      .map((key) => sightings.get(key))
      .filter((seen) => seen.length === 2 || scheduler.below(2) === 0)
      .map(([item]) => item);
  }

  #bucket(bucket: string, objects: MemoryObjectStore) {
    const write = <T>(name: string, key: string, apply: () => Promise<T>, signal?: AbortSignal) =>
      this.#call({ name: `${name} ${bucket}/${key}`, writes: true, signal, apply });
    const read = <T>(name: string, key: string, range: ByteRange | undefined, fetch: () => Promise<T>) => {
      const apply = () => {
        const size = objects.objects.get(key)?.length;
        if (size !== undefined) this.#world.layout.onRead(key, size, range);
        return fetch();
      };
      return this.#call({ name: `${name} ${bucket}/${key}`, apply });
    };
    const put = (key, body, options?) => {
      const apply = async () => {
        const outcome = await objects.put(key, body, options);
        if (bucket === "witness" && outcome === "written") this.#world.onWitnessed(key, body);
        return outcome;
      };
      return write("put", key, apply, options?.signal);
    };
    return {
      objects,
      put,
      putStream: async (key, body, _size, signal) => void (await put(key, await buffer(body), { signal })),
      copy: (source, from, key) => write("copy", key, () => objects.copy(source.objects, from, key)),
      erase: (keys) => write("erase", keys[0] ?? "", () => objects.erase(keys)),
      purge: (prefix, only) => write("purge", prefix, () => objects.purge(prefix, only)),
      get: (key, range) => read("get", key, range, () => objects.get(key, range)),
      async scan(key, visit, range) {
        // However often the request is delivered, the caller sees one reply.
        const reply = await read("scan", key, range, async () => {
          const chunks: [Buffer, number][] = [];
          return (
            (await objects.scan(key, (chunk, offset) => chunks.push([Buffer.from(chunk), offset]), range)) && chunks
          );
        });
        for (const [chunk, offset] of reply || []) {
          visit(chunk, offset);
          chunk.fill(0);
        }
        return reply !== false;
      },
      getStream: (key) => read("stream", key, undefined, () => objects.getStream(key)),
      list: (prefix) =>
        this.#listing(
          `list ${bucket}/${prefix}`,
          () => objects.list(prefix),
          ({ key }) => key,
        ),
      folders: (prefix) => this.#listing(`folders ${bucket}/${prefix}`, () => objects.folders(prefix), String),
    };
  }

  #table(table: string, rows: MemoryTable) {
    return {
      get: (partition, key) => this.#call({ name: `get ${table}/${key}`, apply: () => rows.get(partition, key) }),
      query: (partition, query) =>
        this.#call({ name: `query ${table}/${partition}`, apply: () => rows.query(partition, query) }),
      delete: (partition, key) =>
        this.#call({ name: `delete ${table}/${key}`, writes: true, apply: () => rows.delete(partition, key) }),
      put: (item, condition) => {
        const apply = async () => {
          const isWritten = await rows.put(item, condition);
          if (isWritten) this.#world.onRow(table, item);
          return isWritten;
        };
        return this.#call({ name: `put ${table}/${item.partition}/${item.key}`, writes: true, apply });
      },
    };
  }
}
