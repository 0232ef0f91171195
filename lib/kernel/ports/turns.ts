import type { Clock } from "./context.ts";
import { systemClock } from "./system.ts";

const MILLISECONDS_PER_TURN = 15;
/** A few milliseconds of work, counted in catalog rows. */
const ROWS_PER_TURN = 8192;

/**
 * Splits long synchronous work into turns, so that the process keeps answering other calls: a loop calls `rest`
 * whenever the pacer is `due`. `spent` gives the work done so far, which by default is the time that has passed.
 */
export class Pacer {
  readonly #clock: Clock;
  readonly #perTurn: number;
  readonly #spent: () => number;
  #turnEnd: number;

  constructor(clock = systemClock, perTurn = MILLISECONDS_PER_TURN, spent = (): number => performance.now()) {
    this.#clock = clock;
    this.#perTurn = perTurn;
    this.#spent = spent;
    this.#turnEnd = spent() + perTurn;
  }

  get due(): boolean {
    return this.#spent() >= this.#turnEnd;
  }

  async rest(): Promise<void> {
    await this.#clock.sleep(0);
    this.#turnEnd = this.#spent() + this.#perTurn;
  }
}

/**
 * Paces work by the amounts that the caller reports to the returned function. Unlike elapsed time, they are the same
 * in every run, which keeps the simulation repeatable.
 */
export function takingTurns(clock: Clock, perTurn = ROWS_PER_TURN): (amount: number) => Promise<void> {
  let done = 0;
  const pacer = new Pacer(clock, perTurn, () => done);
  return async (amount) => {
    done += amount;
    if (pacer.due) await pacer.rest();
  };
}
