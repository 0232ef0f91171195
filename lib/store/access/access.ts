import type { Settled } from "../../kernel/common/settle.ts";
import { settle, unwrap } from "../../kernel/common/settle.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { markDue } from "../../storage/due-index.ts";
import { ImageReader } from "../../storage/image/image-reader.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter, enterOpen } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { DEAD_COPIES_JOB } from "../../storage/journal/journal.ts";
import { lastHead } from "../../storage/journal/known-heads.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import { willLast } from "./carried.ts";

// Every read and write of a store goes through `reading` or `writing`. A Forget can replace the image at any moment, so
// both ask the gate again after their work, and start over if the image has changed.

const MAX_IMAGE_CHANGES = 20;

async function readerOf(ctx: Context, head: JournalEntry): Promise<ImageReader> {
  return new ImageReader(ctx, head, await handlesFor(ctx, head.store));
}

const tooBusy = (store: string): Error => failed("busy", `Store ${store} was replaced too often meanwhile. Try again.`);

/**
 * Passes the gate after a fetch. If the fetch saw a write that the next image may lack, this waits for the fence to
 * lift.
 */
async function admitRead(image: ImageReader): Promise<JournalEntry> {
  const { ctx, head } = image;
  const now = await enter(ctx, head.store);
  return now.image.name !== head.image.name || (await willLast(image, now)) ? now : enterOpen(ctx, head.store);
}

export interface ReadingOptions<T> {
  /** Releases a value that is not returned. */
  readonly discard?: (value: T) => void;
  /** The only ids that the fetch asks the tail about. The gate is then asked while their records are on the way. */
  readonly ids?: readonly string[];
  /** The head to start from, if not the one that this process saw last. */
  readonly head?: JournalEntry;
}

/** Listings are all that a replacement can falsify: any other object is either as it was, or missing. */
async function admitAfterListing(image: ImageReader, ids: readonly string[]): Promise<JournalEntry | undefined> {
  const { ctx, head, handles } = image;
  await image.tail.listAhead(ids.map((id) => handles("id", id)));
  const now = await enter(ctx, head.store);
  return now.phase === "open" ? now : undefined;
}

/** Fetch, then admit, then return. What was fetched from an image that no longer serves is discarded, errors too. */
export async function reading<T>(
  ctx: Context,
  store: string,
  fetch: (image: ImageReader) => Promise<T>,
  { discard, ids, head: given }: ReadingOptions<T> = {},
): Promise<T> {
  let head = given ?? lastHead(ctx, store)?.entry ?? (await enter(ctx, store));
  for (let change = 0; change < MAX_IMAGE_CHANGES; change++) {
    const image = await readerOf(ctx, head);
    const early = ids && !ctx.seesEveryWrite ? admitAfterListing(image, ids).catch(() => undefined) : undefined;
    const outcome = await settle(fetch(image));
    const admittedEarly = "value" in outcome && (await early);
    const admitted = admittedEarly ? { value: admittedEarly } : await settle(admitRead(image));
    const stands = (now: JournalEntry): boolean =>
      now.image.name === head.image.name && ("value" in outcome || now.seq === head.seq);
    if ("value" in admitted && stands(admitted.value)) return unwrap(outcome);
    if ("value" in outcome) discard?.(outcome.value);
    head = unwrap(admitted);
  }
  throw tooBusy(store);
}

/** For work that also uses the head's holds, backups or settings, which change while the image stays the same. */
export async function readingAfresh<T>(
  ctx: Context,
  store: string,
  fetch: (image: ImageReader) => Promise<T>,
): Promise<T> {
  return reading(ctx, store, fetch, { head: await enter(ctx, store) });
}

/** Admits a writer, and runs its checks. They start at once on the head that was seen last, in case that still stands. */
async function admitAndCheck<Checked>(
  ctx: Context,
  store: string,
  check: (image: ImageReader) => Promise<Checked>,
): Promise<{ image: ImageReader; checked: Settled<Checked> }> {
  const checkOn = async (head: JournalEntry): Promise<{ image: ImageReader; checked: Settled<Checked> }> => {
    const image = await readerOf(ctx, head);
    return { image, checked: await settle(check(image)) };
  };
  const guess = ctx.seesEveryWrite ? undefined : lastHead(ctx, store)?.entry;
  const early = guess?.phase === "open" ? settle(checkOn(guess)) : undefined;
  const head = await enterOpen(ctx, store);
  return early && head === guess ? unwrap(await early) : checkOn(head);
}

/**
 * Admit, write, admit again. A write is acknowledged only if its image is still open afterwards; otherwise it runs
 * again on the new image, with all its checks, and must recognise its own work there. `check` must write nothing.
 */
export async function checkedWriting<Checked, T>(
  ctx: Context,
  store: string,
  check: (image: ImageReader) => Promise<Checked>,
  write: (image: ImageReader, lease: Lease, checked: Checked) => Promise<T>,
): Promise<T> {
  for (let change = 0; change < MAX_IMAGE_CHANGES; change++) {
    const { image, outcome } = await leased(ctx, store, async (lease) => {
      const { image, checked } = await admitAndCheck(ctx, store, check);
      return { image, outcome: "value" in checked ? await settle(write(image, lease, checked.value)) : checked };
    });
    const { head } = image;
    const finished = settle(Promise.all(image.unfinished));
    const admitted = await enterOpen(ctx, store, head).finally(() => finished);
    unwrap(await finished);
    if (admitted.image.name === head.image.name) return unwrap(outcome);
    // The image has been disposed of already, so this write may have put bytes back into it.
    if (!admitted.dead.some(({ name }) => name === head.image.name)) {
      // If that cannot be noted, the daily pass finds them.
      await markDue(ctx, DEAD_COPIES_JOB, store, ctx.clock.now()).catch(() => {});
    }
  }
  throw tooBusy(store);
}

/** The same for a write that does its own checks. */
export function writing<T>(
  ctx: Context,
  store: string,
  write: (image: ImageReader, lease: Lease) => Promise<T>,
): Promise<T> {
  return checkedWriting(ctx, store, async () => {}, write);
}
