/** Thrown when so much of a base is wanted that loading all of it costs less. */
export class TooMuchToLoad extends Error {}

/** A row that is loaded by itself costs about as much as this many in a whole catalog. */
const ROW_COST = 32;
const FEW_ROWS = 5000;
/** A whole catalog gives about this many rows in the time of one round of lookups. */
const ROWS_PER_ROUND = 10_000;
const FEW_ROUNDS = 200;

/** How much of a base is worth loading piece by piece. Spending more throws `TooMuchToLoad`. */
export class LoadBudget {
  #rowsLeft: number;
  #roundsLeft: number;

  constructor(rowsInBase: number) {
    this.#rowsLeft = Math.max(FEW_ROWS, rowsInBase / ROW_COST);
    this.#roundsLeft = Math.max(FEW_ROUNDS, rowsInBase / ROWS_PER_ROUND);
  }

  spendRows(count: number): void {
    this.#rowsLeft -= count;
    if (this.#rowsLeft < 0) throw new TooMuchToLoad();
  }

  spendRound(): void {
    if (this.#roundsLeft-- <= 0) throw new TooMuchToLoad();
  }

  addRows(count: number): void {
    this.#rowsLeft += count;
  }

  /** From now on it never throws. */
  lift(): void {
    this.#rowsLeft = this.#roundsLeft = Infinity;
  }
}
