import { LRUCache } from "lru-cache";
import { type ForgetgateError, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { descriptorKey, imageAt, imagesRoot, poolRoot, workRoot } from "../layout.ts";
import { firstNamedAt, type JournalEntry } from "./entry.ts";
import { unwitnessedSetting } from "./setting-marks.ts";
import { witnessed } from "./witness.ts";

const IMAGE_NAME = /^\d{1,12}-[0-9a-f]{24}$/;

interface CheckedHead {
  /** The live image. A rollback past a Forget always changes it. */
  readonly image: string;
  readonly attempt: string | undefined;
  readonly seq: number;
}

/** For each store, the last head that passed. */
const lastChecked = perContext(() => new LRUCache<string, CheckedHead>({ max: 10_000 }));

/**
 * Finds a stored image that the witness never named, which shows that the witness was rolled back: an image is always
 * named there before its first byte is written.
 */
async function unwitnessedImage(
  ctx: Context,
  { store, seq }: JournalEntry,
  looksInPool: boolean,
): Promise<string | undefined> {
  const options = { skipsUploads: true };
  const stored = await Promise.all([
    ctx.content.folders(imagesRoot(store), options),
    looksInPool ? ctx.content.folders(poolRoot(store), options) : [],
    ctx.backups.folders(imagesRoot(store), options),
  ]);
  for (const name of stored.flat().filter((name) => IMAGE_NAME.test(name) && firstNamedAt(name) > seq)) {
    // Its replacement may have begun since the head was read.
    if ((await witnessed(ctx, store, firstNamedAt(name))) === undefined) return name;
  }
  return undefined;
}

/**
 * Finds a candidate that has gone live although the head says that it is still being built, which also shows a
 * rollback. A candidate gets its work files before its descriptor, and they are deleted only after its switch.
 */
async function servingCandidate(ctx: Context, { store, seq, attempt }: JournalEntry): Promise<string | undefined> {
  if (attempt?.bucket !== "content") return undefined;
  const site = imageAt(ctx, "content", store, attempt.image);
  // List, since the gate has no right to read content. Check twice, in case the plan and descriptor landed in between.
  const hasWorkFiles = async (): Promise<boolean> => (await site.objects.list(workRoot(site))).length > 0;
  if (await hasWorkFiles()) return undefined;
  const isSealed = (await site.objects.list(site.prefix)).some(({ key }) => key === descriptorKey(site));
  if (!isSealed || (await hasWorkFiles())) return undefined;
  return (await witnessed(ctx, store, seq + 1)) === undefined ? attempt.image : undefined;
}

function witnessBehind(store: string, newer: string): ForgetgateError {
  return refused("witness_behind", `The witness of store ${store} is older than ${newer}.`, {
    next: "Put back the newest copy of the witness. This one does not know what was forgotten or held since.",
  });
}

/**
 * Refuses if the table and the witness were rolled back together. They then agree with each other, so they are compared
 * with what is stored. That happens when a process first meets an image, and when the journal gets shorter. Undone
 * holds and settings are also looked for at each new attempt.
 */
export async function assertNotRolledBack(ctx: Context, head: JournalEntry): Promise<void> {
  const { store, seq, image, attempt } = head;
  const last = lastChecked(ctx).get(store);
  // The pool has a folder for each replacement that left something, so a process that saw the journal grow skips it.
  const hasMovedOn = last !== undefined && last.seq <= seq;
  const isKnown = last?.image === image.name && last.seq <= seq;
  if (!isKnown || (attempt && attempt.image !== last.attempt)) {
    const [newer, setting] = await Promise.all([
      isKnown
        ? undefined
        : unwitnessedImage(ctx, head, !hasMovedOn).then((name) => name ?? servingCandidate(ctx, head)),
      unwitnessedSetting(ctx, store),
    ]);
    if (newer !== undefined) throw witnessBehind(store, `its image ${newer}`);
    if (setting !== undefined) throw witnessBehind(store, `entry ${setting}, which changed its holds or settings`);
  }
  lastChecked(ctx).set(store, { image: image.name, attempt: attempt?.image, seq });
}
