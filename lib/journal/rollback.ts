import { LRUCache } from "lru-cache";
import type { Context } from "../core/context.ts";
import { refused } from "../core/errors.ts";
import { perContext } from "../core/per-context.ts";
import { descriptorKey, imageAt, imagesRoot, poolRoot, workRoot } from "../image/layout.ts";
import { firstNamedAt, type JournalEntry } from "./entry.ts";
import { witnessed } from "./witness.ts";

const IMAGE_NAME = /^\d{1,12}-[0-9a-f]{24}$/;

/** For each store, the live image at the last check. Going back past a Forget always changes it. */
const checkedAt = perContext(() => new LRUCache<string, string>({ max: 10_000 }));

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

/** A table and a witness that went back in time together agree with each other, but not with what is stored. */
export async function assertNotRolledBack(ctx: Context, head: JournalEntry): Promise<void> {
  const { store, image } = head;
  if (checkedAt(ctx).get(store) === image.name) return;
  const newer = (await unwitnessedImage(ctx, head)) ?? (await servingCandidate(ctx, head));
  if (newer !== undefined) {
    throw refused("witness_behind", `The witness of store ${store} is older than its image ${newer}.`, {
      next: "Put back the newest copy of the witness. This one does not know what was forgotten since.",
    });
  }
  checkedAt(ctx).set(store, image.name);
}
