import pMap from "p-map";
import { signJws } from "../../kernel/access/sign-jws.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { witnessedEntry } from "../../storage/journal/witness.ts";
import { markOf } from "./issue.ts";
import { type JournalSeal, SEAL_FORMAT, SEAL_TYPE } from "./journal-seal.ts";

const ENTRIES_PER_PAGE = 200;

/** The lines of an export that follow entry `after`: entries byte for byte, and after the last one a seal. */
export async function journalPage(
  ctx: Context,
  store: string,
  after = 0,
): Promise<{ items: string[]; next?: number | undefined }> {
  const { seq } = await enter(ctx, store);
  const last = Math.min(seq, after + ENTRIES_PER_PAGE);
  const numbers = Array.from({ length: Math.max(last - after, 0) }, (_, index) => after + index + 1);
  const items = await pMap(numbers, (each) => witnessedEntry(ctx, store, each), { concurrency: 16 });
  if (last < seq) return { items, next: last };
  const seal: JournalSeal = { format: SEAL_FORMAT, store, at: ctx.clock.now(), head: await markOf(ctx, store, seq) };
  return { items: [...items, JSON.stringify({ seal: await signJws(ctx.keys, SEAL_TYPE, seal) })] };
}
