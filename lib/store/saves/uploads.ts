import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { writing } from "../access/access.ts";
import { creating } from "../access/stores.ts";
import { checkItems } from "./draft-saves.ts";
import { fitNewStore } from "./new-store.ts";
import { newUpload } from "./payload.ts";
import { measureItems, type SaveItem } from "./prepare.ts";
import type * as schemas from "./schemas.ts";

export type Upload = Inferred<typeof schemas.upload>;

/** Whether a client can be given a presigned link to move a payload itself. */
export function canLink(ctx: Context): boolean {
  return ctx.content.presign !== undefined && ctx.allowsDirectTransfers;
}

/** A link opens for a tenth of the write deadline, which leaves the rest for the transfer. */
export function uploadLinkSeconds(ctx: Context): number {
  return Math.ceil(ctx.tuning.writeMilliseconds / 10_000);
}

/**
 * A link to which to upload a payload, if its save would be accepted. It creates no people: the save does. Gives
 * `undefined` where links are not available, and the bytes must stream through `save`.
 */
export async function startUpload(
  ctx: Context,
  store: string,
  item: Omit<SaveItem, "payload"> & { readonly size: number; readonly sha256: Digest },
): Promise<Upload | undefined> {
  if (!canLink(ctx)) return undefined;
  const { size, sha256 } = item;
  const measured = await measureItems(ctx, store, [{ ...item, payload: { size, sha256, upload: "" } }]);
  const items = measured.map((each) => ({ ...each, payload: { ...each.payload, upload: undefined } }));
  const issue = async (image: ImageReader, lease: Lease): Promise<Upload | undefined> => {
    await checkItems(image, items);
    const { key, upload } = newUpload(image);
    lease();
    const link = await ctx.content.presign?.({ method: "PUT", key, seconds: uploadLinkSeconds(ctx), size, sha256 });
    return link && { link, payload: { size, sha256, upload } };
  };
  return creating(
    ctx,
    store,
    () => fitNewStore(ctx, store, items),
    () => writing(ctx, store, issue),
  );
}
