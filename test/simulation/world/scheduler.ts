interface Event {
  readonly at: number;
  readonly run: () => void;
}

const START = Date.UTC(2030, 0, 1);
const EVENTS_PER_TURN = 128;

let running: Scheduler;

/** Virtual time and seeded chance. One event runs at a time, so the seed alone decides the order of everything. */
export class Scheduler {
  now = START;
  events = 0;
  /** Latest first. */
  readonly #queue: Event[] = [];
  #state: number;
  #onIdle: (() => void) | undefined;

  constructor(seed: number) {
    this.#state = seed | 1;
    running = this;
  }

  /** A whole number from 0 up to, but not including, `bound`. */
  below(bound: number): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) | 0;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * bound);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  bytes(length: number): Buffer {
    return Buffer.from(Array.from({ length }, () => this.below(256)));
  }

  after(milliseconds: number, run: () => void): Event {
    const event = { at: this.now + milliseconds, run };
    this.#queue.splice(this.#queue.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return event;
  }

  cancel(event: Event): void {
    const index = this.#queue.indexOf(event);
    if (index >= 0) this.#queue.splice(index, 1);
  }

  sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => this.after(milliseconds, resolve));
  }

  /** True once nothing else is left to happen, or false if something still is after `patience` milliseconds. */
  idle(patience: number): Promise<boolean> {
    return new Promise((resolve) => {
      const timeout = this.after(patience, () => {
        this.#onIdle = undefined;
        resolve(false);
      });
      this.#onIdle = () => {
        this.cancel(timeout);
        resolve(true);
      };
    });
  }

  /** Node drains promises and ticks between immediates, so each event has had all its effects before the next. */
  async runUntil(isOver: () => boolean): Promise<void> {
    const step = (): void => {
      const event = isOver() ? undefined : this.#next();
      if (!event) return;
      this.now = event.at;
      this.events++;
      event.run();
    };
    do {
      for (let count = 0; count < EVENTS_PER_TURN; count++) setImmediate(step);
      await new Promise(setImmediate);
    } while (!isOver() && this.#queue.length > 0);
  }

  /** While someone waits for quiet, the queue holds their timeout. */
  #next(): Event | undefined {
    const run = this.#onIdle;
    if (!run || this.#queue.length > 1) return this.#queue.pop();
    this.#onIdle = undefined;
    return { at: this.now, run };
  }
}

/** The bundle puts this and the timers below in place of the global ones. */
export const performance = { now: () => running.now };

export function setTimeout(run: () => void, milliseconds: number) {
  const timer = { event: running.after(milliseconds, run), unref: () => timer };
  return timer;
}

export function clearTimeout(timer?: { event: Event }): void {
  if (timer) running.cancel(timer.event);
}
