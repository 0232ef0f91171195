import type { Clock } from "./context.ts";

/** Yields at once, then after growing pauses, until `milliseconds` have passed. */
export async function* polls(clock: Clock, milliseconds: number, longestPause = 250): AsyncGenerator<void> {
  const deadline = clock.now() + milliseconds;
  for (let pause = 5; ; pause = Math.min(pause * 1.5, longestPause)) {
    yield;
    if (clock.now() >= deadline) return;
    await clock.sleep(pause);
  }
}
