import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Handle, handlesFor } from "../../storage/journal/handles.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";

// What a client may ask about the digests in its folder. The store knows forgotten ones only by their handles.

/** Which of these revisions and decisions were forgotten, so that a client need not send them to find out. */
export async function forgottenAmong(ctx: Context, store: string, digests: readonly Digest[]): Promise<Digest[]> {
  const isTombstoned = await tombstonesOf(ctx, await enter(ctx, store));
  const handles = await handlesFor(ctx, store);
  return digests.filter((digest) => isTombstoned(handles("object", digest)));
}

/** Which of these digests have one of these keys. */
export async function matchKeys(
  ctx: Context,
  store: string,
  keys: readonly Handle[],
  digests: readonly Digest[],
): Promise<{ key: Handle; digest: Digest }[]> {
  await enter(ctx, store);
  const [handles, wanted] = [await handlesFor(ctx, store), new Set(keys)];
  return digests.map((digest) => ({ key: handles("object", digest), digest })).filter(({ key }) => wanted.has(key));
}
