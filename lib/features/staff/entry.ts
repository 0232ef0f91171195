import { openEnvelope, sealEnvelope } from "../../kernel/access/envelope.ts";
import { unknownFormat } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { STAFF_ROOT } from "../../storage/layout.ts";

// A principal's names lie encrypted in the content bucket, where they can be deleted. Each erasure leaves an empty
// object in the witness, and a name's key has the number of erasures before it. So a name from before the last erasure
// never counts, whether a late write or a snapshot puts it back, and whoever finds it deletes it.

const NAME_FORMAT = 1;

export const ERASURES_ROOT = "staff-erasures/";

export type Source = "token" | "owner";

export interface StoredName {
  readonly name: string;
  /** Of a name from a token: the stores in which its holder has had a role. */
  readonly stores?: readonly string[] | undefined;
}

export interface Entry extends Readonly<Partial<Record<Source, StoredName | undefined>>> {
  readonly erasures: number;
}

const folderOf = (principal: string): string => `${STAFF_ROOT}${principal}/`;
const keyOf = (principal: string, erasures: number, source: Source): string =>
  `${folderOf(principal)}${erasures}-${source}`;

async function erasuresOf(ctx: Context, principal: string): Promise<number> {
  return (await ctx.witness.list(`${ERASURES_ROOT}${principal}/`)).length;
}

/** Whether a key is anything but a name from after so many erasures. A temporary file is such a key too. */
function isErased(key: string, erasures: number): boolean {
  const [, before] = /\/(\d+)-(?:token|owner)$/.exec(key) ?? [];
  return before === undefined || Number(before) < erasures;
}

function purgeErased(ctx: Context, principal: string, erasures: number): Promise<unknown> {
  return ctx.content.purge(folderOf(principal), (key) => isErased(key, erasures));
}

async function readName(ctx: Context, key: string): Promise<StoredName | undefined> {
  const bytes = await ctx.content.get(key);
  if (!bytes) return undefined;
  const { format, ...stored } = JSON.parse((await openEnvelope(ctx, key, bytes)).toString());
  if (format !== NAME_FORMAT) throw unknownFormat("Staff name", format);
  return stored;
}

export async function readEntry(ctx: Context, principal: string): Promise<Entry> {
  const [erasures, objects] = await Promise.all([erasuresOf(ctx, principal), ctx.content.list(folderOf(principal))]);
  if (objects.some(({ key }) => isErased(key, erasures))) await purgeErased(ctx, principal, erasures);
  const read = async (source: Source): Promise<StoredName | undefined> => {
    const wanted = keyOf(principal, erasures, source);
    return objects.some(({ key }) => key === wanted) ? readName(ctx, wanted) : undefined;
  };
  const [token, owner] = await Promise.all([read("token"), read("owner")]);
  return { erasures, token, owner };
}

/** `erasures` is their number when the caller decided to write. */
export async function writeName(
  ctx: Context,
  principal: string,
  erasures: number,
  source: Source,
  stored: StoredName,
): Promise<void> {
  const key = keyOf(principal, erasures, source);
  await ctx.content.put(
    key,
    await sealEnvelope(ctx, key, Buffer.from(JSON.stringify({ format: NAME_FORMAT, ...stored }))),
  );
  // An erasure may have finished during this write, and missed it.
  const now = await erasuresOf(ctx, principal);
  if (now > erasures) await purgeErased(ctx, principal, now);
}

export async function eraseEntry(ctx: Context, principal: string): Promise<void> {
  const erasures = (await erasuresOf(ctx, principal)) + 1;
  await ctx.witness.put(`${ERASURES_ROOT}${principal}/${erasures}`, new Uint8Array(0), { ifAbsent: true });
  await purgeErased(ctx, principal, erasures);
}
