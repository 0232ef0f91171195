import { LRUCache } from "lru-cache";
import { refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { listDocuments, listMessages } from "../evidence/listing.ts";
import { closureDeadline, policyOf } from "./policy.ts";
import { unredacted } from "./unredacted.ts";
import { CLOSURE_GRACE_MILLISECONDS } from "./vocabulary.ts";

/** By store: until when a late record keeps the download open. It saves each page from listing every record. */
const knownExtensions = perContext(() => new LRUCache<string, number>({ max: 1000 }));

/** When the 30 days of the newest finished document or message end. */
async function endOfNewestGrace(ctx: Context, store: string): Promise<number> {
  let newest = -Infinity;
  for await (const { finishedAt = -Infinity } of unredacted((query) => listDocuments(ctx, store, query))) {
    newest = Math.max(newest, finishedAt);
  }
  for await (const { createdAt } of unredacted((query) => listMessages(ctx, store, query))) {
    newest = Math.max(newest, createdAt);
  }
  return newest + CLOSURE_GRACE_MILLISECONDS;
}

/** Refuses once a closed account's 30 days are over, and so are those of every record that came later. */
export async function assertDownloadOpen(ctx: Context, store: string): Promise<void> {
  const deadline = closureDeadline(await policyOf(ctx, await enter(ctx, store)));
  const now = ctx.clock.now();
  if (now < Math.max(deadline, knownExtensions(ctx).get(store) ?? 0)) return;
  const end = Math.max(deadline, await endOfNewestGrace(ctx, store));
  knownExtensions(ctx).set(store, end);
  if (now < end) return;
  throw refused("download_ended", `Store ${store} is closed, and the 30 days in which to download it are over.`, {
    next: `To download what has not been redacted: forgetgate retention reopen ${store}`,
  });
}
