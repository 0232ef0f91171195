import pMap from "p-map";
import { runsOf } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import { listStores } from "../../store/access/stores.ts";
import { reviewStore } from "./review.ts";

// Earlier releases raised no flags, and a lost table takes them along. So every store is reviewed once for each table.

/** Says how far that has got. It is lost with the flags. */
const PROGRESS = { partition: PARTITIONS.schedule, key: "first-review" };
const STORES_AT_ONCE = 16;

type Progress = { readonly isDone: true } | { readonly isDone?: false; readonly after: string };

async function goOn(ctx: Context, after: string, deadline: number): Promise<string[]> {
  const save = (progress: Progress): Promise<boolean> => ctx.work.put({ ...PROGRESS, value: JSON.stringify(progress) });
  const stores = (await listStores(ctx)).filter((store) => store > after);
  let reviewed = 0;
  for (const run of runsOf(stores, STORES_AT_ONCE)) {
    await pMap(run, (store) => reviewStore(ctx, store, [], { isThorough: true }));
    reviewed += run.length;
    await save({ after: run.at(-1) ?? after });
    if (reviewed < stores.length && ctx.clock.now() > deadline) return stores.slice(reviewed);
  }
  await save({ isDone: true });
  return [];
}

/** Goes on until the deadline, and gives the stores that are left. Once none is, it costs one read. */
export async function reviewEveryStoreOnce(ctx: Context, deadline: number): Promise<string[]> {
  const progress: Progress = JSON.parse((await ctx.work.get(PROGRESS.partition, PROGRESS.key)) ?? '{"after":""}');
  if (progress.isDone) return [];
  return sharedRun(ctx, "first-review", () => goOn(ctx, progress.after, deadline));
}
