import { hasCode, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { writeDescriptor } from "../../storage/base/descriptor.ts";
import { JOURNAL_FORMAT, type JournalEntry, seqKey } from "../../storage/journal/entry.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { append, findHead, firstImage, headOf, keyCheck } from "../../storage/journal/journal.ts";
import { changeLimits, DEFAULT_LIMITS, type Limits } from "../../storage/journal/limits.ts";
import { offerToWitness, WITNESS_ROOT } from "../../storage/journal/witness.ts";
import { IMAGES_ROOT, imageAt } from "../../storage/layout.ts";

const KEY_CHECK = "key-check.json";

/**
 * Refuses a handle key other than that of the existing stores. A store made under a wrong key would be lost once the
 * right one was put back.
 */
async function assertOwnKey(ctx: Context): Promise<void> {
  const check = Buffer.from(JSON.stringify({ format: 1, keyCheck: keyCheck(await handlesFor(ctx, "")) }));
  await ctx.witness.put(KEY_CHECK, check, { ifAbsent: true });
  if ((await ctx.witness.get(KEY_CHECK))?.equals(check)) return;
  throw refused("wrong_key", "The other stores here were made with another handle key.", { next: "Put it back." });
}

/** Creates the store unless it exists. */
export async function ensureStore(ctx: Context, store: string): Promise<JournalEntry> {
  const existing = await findHead(ctx, store);
  if (existing) return existing;
  await assertOwnKey(ctx);
  const handles = await handlesFor(ctx, store);
  const name = firstImage(handles);
  // Even an empty store has a pinned base, so that lost content never reads as "empty".
  const descriptor = await writeDescriptor(imageAt(ctx, "content", store, name));
  const entry: JournalEntry = {
    format: JOURNAL_FORMAT,
    store,
    seq: 1,
    kind: "create",
    at: ctx.clock.now(),
    previous: null,
    phase: "open",
    generation: 1,
    image: { name, descriptor, objects: 0, bytes: 0 },
    tombstones: [],
    backups: [],
    dead: [],
    limits: DEFAULT_LIMITS,
    keyCheck: keyCheck(handles),
  };
  const value = await offerToWitness(ctx, store, 1, JSON.stringify(entry));
  if (value !== undefined) await ctx.journal.put({ partition: store, key: seqKey(1), value }, "absent");
  return headOf(ctx, store);
}

/** Includes stores that have content but no witness, so that a lost witness does not hide them. */
export async function listStores(ctx: Context): Promise<string[]> {
  const lists = await Promise.all([ctx.witness.folders(WITNESS_ROOT), ctx.content.folders(IMAGES_ROOT)]);
  return [...new Set(lists.flat())].sort();
}

export async function setLimits(ctx: Context, store: string, changes: Partial<Limits>, by?: string): Promise<Limits> {
  const head = await append(ctx, store, ({ limits }) => {
    const changed = changeLimits(limits, changes);
    return JSON.stringify(changed) === JSON.stringify(limits) ? undefined : { kind: "limits", limits: changed, by };
  });
  return head.limits;
}

/** An attempt that is under way keeps the setting with which it was planned. */
export function setVerify(ctx: Context, store: string, setting: "written" | "all", by?: string): Promise<JournalEntry> {
  const verify = setting === "all" ? setting : undefined;
  return append(ctx, store, (head) => (head.verify === verify ? undefined : { kind: "settings", verify, by }));
}

/** Runs a write, and creates its store first if that is new and `wouldFit` says that it would take the write. */
export async function creating<T>(
  ctx: Context,
  store: string,
  wouldFit: () => Promise<boolean>,
  write: () => Promise<T>,
): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (!hasCode(error, "unknown_store") || !(await wouldFit())) throw error;
    await ensureStore(ctx, store);
    return write();
  }
}
