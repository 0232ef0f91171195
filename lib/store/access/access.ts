import { LRUCache } from "lru-cache";
import { failed } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { markDue } from "../../storage/due-index.ts";
import { ImageReader } from "../../storage/image/image-reader.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter, enterOpen } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { DEAD_COPIES_JOB } from "../../storage/journal/journal.ts";
import { type Lease, leased } from "../../storage/journal/lease.ts";
import { willLast } from "./carried.ts";

// Every read and write of a store goes through `reading` or `writing`. A Forget can replace the image at any moment, so
// both ask the gate again after their work, and start over if the image has changed.

const MAX_IMAGE_CHANGES = 20;

/**
 * The last head seen for each store. It only says where to fetch from: nothing is returned until the gate confirms it.
 */
const lastHeads = perContext(() => new LRUCache<string, JournalEntry>({ max: 10_000 }));

type Settled<T> = { readonly value: T } | { readonly error: unknown };

const settle = <T>(work: Promise<T>): Promise<Settled<T>> =>
  work.then(
    (value) => ({ value }),
    (error) => ({ error }),
  );

function unwrap<T>(outcome: Settled<T>): T {
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}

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

/** Fetch, then admit, then return. What was fetched from an image that no longer serves is discarded, errors too. */
export async function reading<T>(
  ctx: Context,
  store: string,
  fetch: (image: ImageReader) => Promise<T>,
  discard?: (value: T) => void,
): Promise<T> {
  let head = lastHeads(ctx).get(store) ?? (await enter(ctx, store));
  for (let change = 0; change < MAX_IMAGE_CHANGES; change++) {
    const image = await readerOf(ctx, head);
    const outcome = await settle(fetch(image));
    const admitted = await settle(admitRead(image));
    const stands = (now: JournalEntry): boolean =>
      now.image.name === head.image.name && ("value" in outcome || now.seq === head.seq);
    if ("value" in admitted) lastHeads(ctx).set(store, admitted.value);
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
  lastHeads(ctx).delete(store);
  return reading(ctx, store, fetch);
}

/**
 * Admit, write, admit again. A write is acknowledged only if its image is still open afterwards; otherwise `write`
 * runs again on the new image, with all its checks, and must recognise its own work there.
 */
export async function writing<T>(
  ctx: Context,
  store: string,
  write: (image: ImageReader, lease: Lease) => Promise<T>,
): Promise<T> {
  for (let change = 0; change < MAX_IMAGE_CHANGES; change++) {
    const { head, outcome } = await leased(ctx, store, async (lease) => {
      const head = await enterOpen(ctx, store);
      return { head, outcome: await settle(write(await readerOf(ctx, head), lease)) };
    });
    const admitted = await enterOpen(ctx, store);
    if (admitted.image.name === head.image.name) return unwrap(outcome);
    // The image has been disposed of already, so this write may have put bytes back into it.
    if (!admitted.dead.some(({ name }) => name === head.image.name)) {
      // If that cannot be noted, the daily pass finds them.
      await markDue(ctx, DEAD_COPIES_JOB, store, ctx.clock.now()).catch(() => {});
    }
  }
  throw tooBusy(store);
}
