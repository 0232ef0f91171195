import { LRUCache } from "lru-cache";
import { type ForgetgateError, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { descriptorKey, imageAt, imagesRoot, poolRoot, workRoot } from "../layout.ts";
import { firstNamedAt, type JournalEntry } from "./entry.ts";
import { unwitnessedSetting } from "./setting-marks.ts";
import { witnessed } from "./witness.ts";

const IMAGE_NAME = /^\d{1,12}-[0-9a-f]{24}$/;

interface Checked {
  /** Going back past a Forget always changes it. */
  readonly image: string;
  readonly attempt: string | undefined;
  readonly seq: number;
}

/** For each store, the last head that passed. */
const lastChecked = perContext(() => new LRUCache<string, Checked>({ max: 10_000 }));

/** An image is named in the witness before its first byte, so none can be numbered beyond the last entry. */
async function unwitnessedImage(ctx: Context, { store, seq }: JournalEntry): Promise<string | undefined> {
  const stored = await Promise.all([
    ctx.content.folders(imagesRoot(store)),
    ctx.content.folders(poolRoot(store)),
    ctx.backups.folders(imagesRoot(store)),
  ]);
  for (const name of stored.flat().filter((name) => IMAGE_NAME.test(name) && firstNamedAt(name) > seq)) {
    // Its replacement may have begun since the head was read.
    if ((await witnessed(ctx, store, firstNamedAt(name))) === undefined) return name;
  }
  return undefined;
}

/** A candidate has its working files before its descriptor, and loses them only once it serves. */
async function servingCandidate(ctx: Context, { store, seq, attempt }: JournalEntry): Promise<string | undefined> {
  if (attempt?.bucket !== "content") return undefined;
  const site = imageAt(ctx, "content", store, attempt.image);
  // By listing, since the gate has no right to read content. The second look is for a plan that has landed meanwhile.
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
 * A table and a witness that went back in time together agree with each other, but not with what is stored. A process
 * looks when it first meets an image and when the journal shrinks. It looks for undone holds before a replacement too.
 */
export async function assertNotRolledBack(ctx: Context, head: JournalEntry): Promise<void> {
  const { store, seq, image, attempt } = head;
  const last = lastChecked(ctx).get(store);
  const isKnown = last?.image === image.name && last.seq <= seq;
  if (!isKnown || (attempt && attempt.image !== last.attempt)) {
    const [newer, setting] = await Promise.all([
      isKnown ? undefined : unwitnessedImage(ctx, head).then((name) => name ?? servingCandidate(ctx, head)),
      unwitnessedSetting(ctx, store),
    ]);
    if (newer !== undefined) throw witnessBehind(store, `its image ${newer}`);
    if (setting !== undefined) throw witnessBehind(store, `entry ${setting}, which changed its holds or settings`);
  }
  lastChecked(ctx).set(store, { image: image.name, attempt: attempt?.image, seq });
}
