import { LRUCache } from "lru-cache";
import { sha256 } from "../../kernel/common/digest.ts";
import { ForgetgateError, failed, hasCode, invalid, notFound, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { markDue } from "../due-index.ts";
import { imagesRoot, poolRoot } from "../layout.ts";
import { type Change, JOURNAL_FORMAT, type JournalEntry, parseEntry, seqKey } from "./entry.ts";
import { type Handles, handlesFor } from "./handles.ts";
import type { KnownHead } from "./known-heads.ts";
import { isStillWitnessed, lastHead, noteAppend, rememberHead } from "./known-heads.ts";
import { assertNotRolledBack } from "./rollback.ts";
import { markSetting } from "./setting-marks.ts";
import { offerToWitness, rebuildJournal, witnessed, witnessMissing } from "./witness.ts";

// Each store has a journal: a hash-chained log whose newest entry, the *head*, holds the store's whole state. A table
// orders the appends, and the *witness*, a write-once bucket, keeps a copy of every entry. An entry counts only when
// the witness holds the same bytes and nothing after it, so a table that was lost or rolled back cannot undo a Forget.

const STORE_NAME = /^[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?$/;
const MAX_RACES = 100;

/** The scheduled job that looks for dead images that someone has put back. */
export const DEAD_COPIES_JOB = "dead-copies";

/** The stores that this process has used last. */
export const recentStores: (ctx: Context) => LRUCache<string, true> = perContext(() => new LRUCache({ max: 32 }));

export const isStoreName = (store: unknown): boolean => typeof store === "string" && STORE_NAME.test(store);

export function assertStoreName(store: unknown): asserts store is string {
  if (isStoreName(store)) return;
  throw invalid(
    "invalid_store",
    "A store name is 1 to 64 letters, digits, dots, hyphens and underscores, and starts and ends with a letter or digit.",
  );
}

const keyChecks = new WeakMap<Handles, string>();

/** Every pass through the gate compares it with the head's. */
export function keyCheck(handles: Handles): string {
  const check = keyChecks.get(handles) ?? handles("key-check", "");
  keyChecks.set(handles, check);
  return check;
}

/**
 * The name of a store's first image. Every creator computes the same one, so it can be written before the `create`
 * entry.
 */
export const firstImage = (handles: Handles): string => `1-${handles("first-image", "")}`;

async function tableHead(ctx: Context, store: string): Promise<{ seq: number; text?: string }> {
  const [item] = await ctx.journal.query(store, { descending: true, limit: 1 });
  return item ? { seq: Number(item.key), text: item.value } : { seq: 0 };
}

/**
 * Returns the witness's entry of this number. If it has none yet, the table's is copied there, provided that it follows
 * the witness's previous entry.
 */
async function witnessTableHead(ctx: Context, store: string, seq: number, text: string): Promise<string | undefined> {
  const known = await witnessed(ctx, store, seq);
  if (known !== undefined) return known;
  // Entry 1 is never copied from the table, because `create` writes to the witness first. So an old table cannot refill
  // a witness that was emptied.
  const before = seq > 1 ? await witnessed(ctx, store, seq - 1) : undefined;
  if (before === undefined || sha256(before) !== parseEntry(text).previous) throw witnessMissing(store);
  return offerToWitness(ctx, store, seq, text);
}

/**
 * The text of the head on which the table and the witness agree. A table that is behind or differs is rebuilt first.
 */
async function witnessedHead(ctx: Context, store: string, justSeen?: JournalEntry): Promise<string | undefined> {
  // Most calls meet the same head as the last, and can ask the table and the witness at once.
  const last = lastHead(ctx, store);
  let [head, isUnchanged] = await Promise.all([
    tableHead(ctx, store),
    last && isStillWitnessed(ctx, last, last.entry === justSeen),
  ]);
  if (isUnchanged && head.text === last?.text) return head.text;
  for (let race = 0; race < MAX_RACES; race++) {
    const [vouched, following] = await Promise.all([
      head.text === undefined ? undefined : witnessTableHead(ctx, store, head.seq, head.text),
      witnessed(ctx, store, head.seq + 1),
    ]);
    if (vouched === head.text && following === undefined) return head.text;
    const again = await tableHead(ctx, store);
    if (again.text === head.text) {
      ctx.log("journal_stale", { store, seq: head.seq });
      await rebuildJournal(ctx, store, Math.max(head.seq, 1));
      // A restored table often comes with restored dead images, so ask for a search for them. The gate's function may
      // lack the right to ask, and the daily pass then finds them.
      await markDue(ctx, DEAD_COPIES_JOB, store, ctx.clock.now()).catch(() => {});
      head = await tableHead(ctx, store);
    } else head = again;
  }
  throw refused("journal_stale", `The journal of store ${store} is behind its witness and could not be rebuilt.`, {
    next: `forgetgate doctor ${store}`,
  });
}

/** Data without a journal means that the journal was lost, not that the store is new. */
async function holdsData(ctx: Context, store: string, handles: Handles): Promise<boolean> {
  const root = imagesRoot(store);
  const [images, packs, backups] = await Promise.all([
    ctx.content.folders(root),
    ctx.content.folders(poolRoot(store)),
    ctx.backups.folders(root),
  ]);
  if (packs.length + backups.length > 0 || images.some((image) => image !== firstImage(handles))) return true;
  return images.length > 0 && (await ctx.content.folders(`${root}${firstImage(handles)}/`)).includes("tail");
}

async function readHead(ctx: Context, store: string, justSeen?: JournalEntry): Promise<KnownHead | undefined> {
  assertStoreName(store);
  try {
    const handles = await handlesFor(ctx, store);
    let text = await witnessedHead(ctx, store, justSeen);
    if (text === undefined) {
      if (!(await holdsData(ctx, store, handles))) return undefined;
      text = await witnessedHead(ctx, store);
    }
    if (text === undefined) throw witnessMissing(store);
    recentStores(ctx).set(store, true);
    const last = lastHead(ctx, store);
    const head = last?.text === text ? last : { text, entry: parseEntry(text) };
    if (head.entry.keyCheck !== keyCheck(handles)) {
      throw refused("wrong_key", `Store ${store} was made with another handle key.`, { next: "Put its own key back." });
    }
    await assertNotRolledBack(ctx, head.entry);
    rememberHead(ctx, head);
    return head;
  } catch (cause) {
    if (cause instanceof ForgetgateError && cause.category === "refused") throw cause;
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw refused("journal_unavailable", `The journal of store ${store} cannot be read: ${reason}`, {
      cause,
      next: `forgetgate doctor ${store}`,
    });
  }
}

/** The newest entry that counts, or `undefined` for a store that never existed. Any doubt is a refusal. */
export async function findHead(ctx: Context, store: string): Promise<JournalEntry | undefined> {
  return (await readHead(ctx, store))?.entry;
}

const unknownStore = (store: string): ForgetgateError => notFound("unknown_store", `There is no store named ${store}.`);

/** By store, a read of the head that is about to begin. */
const nextReads = perContext(
  () => new Map<string, { justSeen?: JournalEntry | undefined; head: Promise<JournalEntry> }>(),
);

/**
 * `justSeen` is the head that the same call was given a moment ago, whose bytes the witness need not show again. Calls
 * that arrive together share one read, which begins after all of them have asked.
 */
export function headOf(ctx: Context, store: string, justSeen?: JournalEntry): Promise<JournalEntry> {
  const waiting = nextReads(ctx);
  const next = waiting.get(store);
  if (next && next.justSeen === justSeen) return next.head;
  const read = async (): Promise<JournalEntry> => {
    await Promise.resolve();
    waiting.delete(store);
    const head = await readHead(ctx, store, justSeen);
    if (!head) throw unknownStore(store);
    return head.entry;
  };
  const head = read();
  waiting.set(store, { justSeen, head });
  return head;
}

/**
 * Appends what `decide` makes of the head, and returns the head that results. `decide` runs again after any race,
 * and may then see its own entry: it returns `undefined` when nothing is left to do.
 */
export async function append(
  ctx: Context,
  store: string,
  decide: (head: JournalEntry) => Change | undefined | Promise<Change | undefined>,
): Promise<JournalEntry> {
  for (let race = 0; race < MAX_RACES; race++) {
    const known = await readHead(ctx, store);
    if (!known) throw unknownStore(store);
    const { text: headText, entry: head } = known;
    // Only `switch` may follow `retire`.
    let change: Change | undefined;
    try {
      change = head.phase === "retired" ? switchOver(ctx, head) : await decide(head);
    } catch (error) {
      // The image that it looked in may have been replaced and disposed of meanwhile.
      if (hasCode(error, "damaged") && (await readHead(ctx, store))?.text !== headText) continue;
      throw error;
    }
    if (!change) return head;
    const entry: JournalEntry = {
      ...head,
      outcome: undefined,
      released: undefined,
      by: undefined,
      ...change,
      format: JOURNAL_FORMAT,
      seq: head.seq + 1,
      at: ctx.clock.now(),
      previous: sha256(headText),
    };
    const text = JSON.stringify(entry);
    noteAppend(ctx, store, entry.seq);
    const won = await ctx.journal.put({ partition: store, key: seqKey(entry.seq), value: text }, "absent");
    if (!won || (await offerToWitness(ctx, store, entry.seq, text)) !== text || head.phase === "retired") continue;
    rememberHead(ctx, { text, entry: parseEntry(text) });
    await markSetting(ctx, entry, text);
    return entry;
  }
  throw failed("busy", `The journal of store ${store} changed too often to append to it. Try again.`);
}

function switchOver(ctx: Context, head: JournalEntry): Change {
  const image = head.attempt?.verified;
  if (!image) throw refused("witness_damaged", `Entry ${head.seq} of store ${head.store} retires to no image.`);
  const { name } = head.image;
  const dead = { bucket: "content", name, letGo: head.attempt?.letGo, seq: head.seq + 1, at: ctx.clock.now() } as const;
  return { kind: "switch", phase: "open", image, attempt: undefined, dead: [...head.dead, dead] };
}

/** Appends `switch` if the store is between `retire` and `switch`. Anyone may. */
export function finishSwitch(ctx: Context, store: string): Promise<JournalEntry> {
  return append(ctx, store, () => undefined);
}

/** Ends the attempt on `image` unless it has ended already. Past `retire`, this finishes the switch instead. */
export function abortAttempt(ctx: Context, store: string, image: string): Promise<JournalEntry> {
  return append(ctx, store, ({ attempt, dead, seq }) => {
    if (attempt?.image !== image) return undefined;
    const candidate = {
      bucket: attempt.bucket,
      name: image,
      wasAborted: true,
      seq: seq + 1,
      at: ctx.clock.now(),
    } as const;
    return { kind: "abort", phase: "open", attempt: undefined, dead: [...dead, candidate] };
  });
}
