/** Runs the tasks that have the same key one after another. */
export class KeyedQueue {
  /** By key, the end of the last task that is running or waiting. */
  readonly #ends = new Map<string, Promise<unknown>>();

  /** How many keys have a task. */
  get size(): number {
    return this.#ends.size;
  }

  run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const result = this.#ends.get(key)?.then(task) ?? task();
    const leave = (): void => {
      if (this.#ends.get(key) === ended) this.#ends.delete(key);
    };
    const ended = result.then(leave, leave);
    this.#ends.set(key, ended);
    return result;
  }

  /** Resolves when the tasks that were queued so far have ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#ends.values());
  }
}

/** Works on items in groups, one group at a time for each key. A group takes all that arrived while it waited. */
export class GroupRunner<Item> {
  readonly #work: (items: readonly Item[], key: string) => Promise<void>;
  readonly #gather: () => Promise<unknown>;
  readonly #queue: KeyedQueue;
  readonly #waiting = new Map<string, { readonly items: Item[]; readonly done: Promise<void> }>();

  /** When its turn in `queue` has come, a group stays open until `gather` resolves. */
  constructor(
    work: (items: readonly Item[], key: string) => Promise<void>,
    gather: () => Promise<unknown>,
    queue = new KeyedQueue(),
  ) {
    this.#work = work;
    this.#gather = gather;
    this.#queue = queue;
  }

  /** Settles as the work on the item's group does. */
  add(item: Item, key = ""): Promise<void> {
    let group = this.#waiting.get(key);
    if (!group) {
      const items: Item[] = [];
      const done = this.#queue.run(key, async () => {
        await this.#gather();
        this.#waiting.delete(key);
        await this.#work(items, key);
      });
      group = { items, done };
      this.#waiting.set(key, group);
    }
    group.items.push(item);
    return group.done;
  }
}
