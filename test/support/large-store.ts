import { tick } from "../../lib/app/schedule.ts";
import { everyRequest } from "../../lib/forget/requests/request-table.ts";
import { DAY } from "../../lib/kernel/common/time.ts";
import type { Tuning } from "../../lib/kernel/ports/context.ts";
import { systemClock } from "../../lib/kernel/ports/system.ts";
import { evictWhere } from "../../lib/storage/catalog/cache.ts";
import { headOf } from "../../lib/storage/journal/journal.ts";
import { connected } from "../features/transfer/fixtures.ts";
import { TINY } from "./installation.ts";

/** Store "s" behaves as a large one, and has 24 items of 4 people and a large payload, all packed. Its clock can jump. */
export async function largeStore(tuning: Partial<Tuning> = {}) {
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const world = await connected({ clock, tuning: { ...TINY, wholeReadBytes: 0, ...tuning } });
  const { ctx, store } = world;
  await store.saveMany(
    Array.from({ length: 24 }, (_, item) => ({
      id: `item/${item}`,
      content: `text ${item}.`,
      about: [`user-${item % 4}`],
    })),
  );
  await store.save("large", "large ".repeat(200));
  await store.cleanup();
  const jump = (milliseconds: number) => {
    ahead += milliseconds;
  };
  return {
    ...world,
    jump,
    head: () => headOf(ctx, "s"),
    /** Lets time pass, and runs the schedule and all that it starts. */
    async tickAfter(milliseconds = DAY) {
      jump(milliseconds);
      await tick(ctx);
      await ctx.workflow.idle();
    },
    async automaticCleanups() {
      await ctx.workflow.idle();
      const requests = await everyRequest(ctx, "s");
      return requests.filter(({ kind, requestedBy }) => kind === "cleanup" && requestedBy.startsWith("policy:"));
    },
    /** Changes one bit of the first object whose key matches, and gives its key. A second call mends it. */
    rot(bucket: "content" | "backups", pattern: RegExp) {
      const [key, body] = [...world[bucket].objects].find(([key]) => pattern.test(key));
      body[1] ^= 1;
      evictWhere(ctx, () => true);
      return key;
    },
  };
}
