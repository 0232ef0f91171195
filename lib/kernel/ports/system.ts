import { randomBytes } from "node:crypto";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { Clock, Context } from "./context.ts";

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (milliseconds) => (milliseconds === 0 ? setImmediate() : setTimeout(milliseconds)),
};

export const systemRandom: Context["random"] = (bytes) => randomBytes(bytes);
