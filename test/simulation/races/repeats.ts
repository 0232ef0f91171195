import { hasCode } from "../../../lib/kernel/errors/errors.ts";
import type { Race } from "./race.ts";

const MOST_TRIES = 4;

export interface Sending<T> {
  send(options: { idempotencyKey?: string }): Promise<T>;
  /** Called before each try but the first, until one is answered. */
  onRetry(): void;
  /** Called once all the tries that started before the answer have succeeded. */
  onQuiet?(): void;
  /** Called if the product refuses the call, and no other try is under way. */
  onRefusal(code: string): void;
}

/**
 * Sends a call as a client on a bad network does. In an everyday race, half the calls have an idempotency key. Those are
 * sent again if they fail or seem slow, and a copy may arrive well after the answer.
 */
export function sendRepeatedly<T>(race: Race, { send, onRetry, onQuiet, onRefusal }: Sending<T>): Promise<T> {
  const { world } = race;
  const { scheduler } = world;
  const idempotencyKey = race.isEveryday && race.oneIn(2) ? world.canary("call") : undefined;
  let [tries, open, isAnswered, mayYetLand] = [0, 0, false, false];
  return new Promise((resolve, reject) => {
    const sendLateCopy = (): void => {
      world.count("late repeats");
      world.trace?.(`--- late repeat of ${idempotencyKey}`);
      send({ idempotencyKey }).catch(() => {});
    };
    const onAnswer = (answer: T): void => {
      if (--open === 0 && !mayYetLand) onQuiet?.();
      if (!isAnswered && idempotencyKey) scheduler.after(scheduler.below(race.pick([50, 400, 2000])), sendLateCopy);
      isAnswered = true;
      resolve(answer);
    };
    const onError = (error: Error): void => {
      mayYetLand = true;
      if (--open > 0 || isAnswered) return;
      const isRefusal = hasCode(error, "not_latest", "forgotten", "has_dependents", "needs_request");
      if (idempotencyKey && !isRefusal && tries < MOST_TRIES) {
        sendTry();
        return;
      }
      isAnswered = true;
      if (isRefusal) onRefusal(error.code);
      reject(error);
    };
    const sendTry = (): void => {
      if (isAnswered) return;
      if (tries++ > 0) onRetry();
      open++;
      send({ idempotencyKey }).then(onAnswer, onError).catch(world.fail);
    };
    sendTry();
    if (idempotencyKey && race.oneIn(3)) scheduler.after(scheduler.below(30), sendTry);
  });
}
