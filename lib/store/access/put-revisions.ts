import { at } from "../../kernel/common/collections.ts";
import type { Draft } from "../../storage/catalog/drafts.ts";
import { batchKey } from "../../storage/image/batch-keys.ts";
import { putRoster } from "../../storage/image/batches.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { singleKey } from "../../storage/image/tail.ts";
import { writeToTail } from "../../storage/image/write-tail.ts";
import type { Lease } from "../../storage/journal/lease.ts";

/** Writes revisions into the tail as one object, and gives its key. */
export async function putRevisions(image: ImageReader, drafts: readonly Draft[], lease: Lease): Promise<string> {
  const { ctx, site } = image;
  const { entry } = at(drafts, 0);
  const key = drafts.length === 1 ? singleKey(site, entry) : batchKey(ctx, site, drafts);
  await putRoster(image.handles, site, key, drafts, lease);
  if ((await writeToTail(image, key, drafts, lease)) === "exists" && drafts.length === 1) {
    // The revision was saved before. Saving it again makes it the latest, which takes a new object: they never change.
    await writeToTail(image, `${key}.${entry.savedAt}`, drafts, lease);
  }
  return key;
}
