import pMap from "p-map";
import { deletedItems } from "../../forget/control/cleanups.ts";
import { isDeletionPass } from "../../forget/requests/request.ts";
import { openRequests } from "../../forget/requests/request-table.ts";
import { sum } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { BUCKETS, readSince } from "../scrub/read-since.ts";
import { findRound, type Round } from "../scrub/round.ts";
import { DUE_AFTER_MILLISECONDS } from "../scrub/scrub.ts";
import type * as schemas from "./schemas.ts";

export type Upkeep = Inferred<typeof schemas.upkeep>;

/** The rounds of the live image and of the backups, as one scrub. */
function scrubOf(rounds: readonly Round[]): Upkeep["scrub"]["last"] {
  if (rounds.length === 0) return undefined;
  return {
    startedAt: Math.max(...rounds.map(({ startedAt }) => startedAt)),
    finished: rounds.every(({ place }) => !place),
    passed: rounds.every(({ hasFailed }) => !hasFailed),
    bytesRead: sum(rounds, ({ bytesRead }) => bytesRead),
  };
}

/** The state of the work that the schedule does for a store. It starts none. */
export async function upkeepOf(ctx: Context, store: string): Promise<Upkeep> {
  const [allReadSince, rounds, deleted, open] = await Promise.all([
    enter(ctx, store).then((head) => readSince(ctx, head)),
    pMap(BUCKETS, async (bucket) => (await findRound(ctx, store, bucket)) ?? []),
    readingAfresh(ctx, store, deletedItems),
    openRequests(ctx, store),
  ]);
  return {
    scrub: { allReadSince, dueAt: allReadSince + DUE_AFTER_MILLISECONDS, last: scrubOf(rounds.flat()) },
    deletions: { stored: deleted.handles.length, passes: open.filter(isDeletionPass) },
  };
}
