import type { Clock } from "./context.ts";

/** Yields at once, then after growing pauses, until `milliseconds` have passed. `news` gives what ends the next pause early. */
export async function* polls(
  clock: Clock,
  milliseconds: number,
  longestPause = 250,
  news?: () => Promise<void>,
): AsyncGenerator<void> {
  const deadline = clock.now() + milliseconds;
  for (let pause = news ? longestPause : 5; ; pause = Math.min(pause * 1.5, longestPause)) {
    const hasNews = news?.();
    yield;
    if (clock.now() >= deadline) return;
    await (hasNews ? Promise.race([hasNews, clock.sleep(pause)]) : clock.sleep(pause));
  }
}
