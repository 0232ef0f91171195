/** The system at a destination's URL. */
export class Receiver {
  isDown = false;
  /** What it has acknowledged. */
  readonly generations = new Set<number>();
  readonly keys = new Set<string>();
  /** The handles of people. */
  readonly people = new Set<string>();
  /** If it is deferred: the tickets of the calls that it has only taken, and of those that it has acknowledged. */
  readonly taken = new Map<string, { keys: string[]; people: { handles: string[] }[]; generation: number }>();
  readonly #done = new Set<string>();

  get isBehind(): boolean {
    return this.isDown || this.taken.size > 0;
  }

  /** Gives the code of a failure, as a purge call does. */
  receive(purge): string | undefined {
    if (this.isDown) return "http_503";
    if (purge.ticket && !this.#done.has(purge.ticket)) this.taken.set(purge.ticket, purge);
    else this.#apply(purge);
    return undefined;
  }

  /** As a queue does with messages that nobody took in time. */
  lose(): void {
    this.taken.clear();
  }

  carryOut(ticket: string): void {
    this.#apply(this.taken.get(ticket));
    this.taken.delete(ticket);
    this.#done.add(ticket);
  }

  #apply({ generation, keys, people }): void {
    this.generations.add(generation);
    for (const key of keys) this.keys.add(key);
    for (const handle of people.flatMap(({ handles }) => handles)) this.people.add(handle);
  }
}
