/** The system at a destination's URL. */
export class Receiver {
  isDown = false;
  /** What it has acknowledged. */
  readonly generations = new Set<number>();
  readonly keys = new Set<string>();

  /** Gives the code of a failure, as a purge call does. */
  receive({ generation, keys }): string | undefined {
    if (this.isDown) return "http_503";
    this.generations.add(generation);
    for (const key of keys) this.keys.add(key);
    return undefined;
  }
}
