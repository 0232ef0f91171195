import type { Clock } from "./context.ts";

/** A few milliseconds of work, counted in catalog rows. */
const ROWS_PER_TURN = 8192;

/**
 * In local mode the steps share a process with its writers, and a save needs a dozen turns of the event loop. Long
 * work tells the returned function how much it has done, and so gives way in time. Counting keeps runs repeatable.
 */
export function takingTurns(clock: Clock, perTurn = ROWS_PER_TURN): (amount: number) => Promise<void> {
  let done = 0;
  return async (amount) => {
    done += amount;
    if (done < perTurn) return;
    done = 0;
    await clock.sleep(0);
  };
}
