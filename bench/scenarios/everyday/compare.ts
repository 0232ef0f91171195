import { execFileSync } from "node:child_process";
import type { StoreClient } from "../../../lib/index.ts";
import { runsOf } from "../../../lib/kernel/common/collections.ts";
import { median, seconds } from "../../rig.ts";

/** The two sides take turns this often, so that a slow spell of the machine meets both. */
const ROUNDS = 5;

export type Work<Item> = (item: Item, writer: number) => Promise<unknown>;

/** In seconds for each call. */
export interface Timing {
  readonly median: number;
  /** The time that passed, cleanups included, divided by the number of calls. */
  readonly mean: number;
}

export interface Comparison {
  readonly ours: Timing;
  readonly theirs: Timing;
  readonly cleanups: number;
}

/** A store's cleanups, and the deletion passes that go with them. */
export class Cleanups {
  readonly #store: StoreClient;
  #lastSeen: string | undefined;

  constructor(store: StoreClient) {
    this.#store = store;
  }

  /** Waits for those that are under way. Gives the number of cleanups since the last call. */
  async settle(): Promise<number> {
    const requests = [];
    for await (const request of this.#store.requests()) {
      if (request.id === this.#lastSeen) break;
      requests.push(request);
    }
    for (const request of requests) {
      const { status } = await this.#store.waitFor(request);
      if (status !== "complete") throw new Error(`A cleanup is ${status}.`);
    }
    this.#lastSeen = requests[0]?.id ?? this.#lastSeen;
    return requests.filter(({ kind }) => kind === "cleanup").length;
  }

  /** Leaves nothing for a later cleanup to do. */
  async finish(): Promise<number> {
    const earlier = await this.settle();
    await this.#store.cleanup();
    return earlier + (await this.settle());
  }
}

class Stopwatch {
  readonly #samples: number[] = [];
  #total = 0;

  get timing(): Timing {
    return { median: median(this.#samples), mean: this.#total / this.#samples.length };
  }

  async add(work: () => Promise<unknown>): Promise<void> {
    this.#total += await seconds(work);
  }

  addCalls<Item>(items: readonly Item[], work: Work<Item>, writers: number): Promise<void> {
    const waiting = items.values();
    const write = async (_: unknown, writer: number): Promise<void> => {
      for (const item of waiting) this.#samples.push(await seconds(() => work(item, writer)));
    };
    return this.add(() => Promise.all(Array.from({ length: writers }, write)));
  }
}

/** Does the same work on both sides. Give `cleanups` if it writes: our time then runs until all of it is packed. */
export async function compare<Item>(
  items: readonly Item[],
  work: { readonly ours: Work<Item>; readonly theirs: Work<Item> },
  { cleanups, writers = 1 }: { readonly cleanups?: Cleanups; readonly writers?: number } = {},
): Promise<Comparison> {
  const [ours, theirs] = [new Stopwatch(), new Stopwatch()];
  let count = 0;
  execFileSync("sync");
  const rounds = [...runsOf(items, Math.ceil(items.length / ROUNDS))];
  for (const round of rounds) {
    await theirs.addCalls(round, work.theirs, writers);
    await ours.addCalls(round, work.ours, writers);
    await ours.add(async () => {
      count += (await (round === rounds.at(-1) ? cleanups?.finish() : cleanups?.settle())) ?? 0;
    });
  }
  return { ours: ours.timing, theirs: theirs.timing, cleanups: count };
}
