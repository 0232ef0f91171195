import pMap from "p-map";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { HANDLE_BYTES, type Handle } from "./handles.ts";

/** By the handle of an id: the time of a save of it that is forgotten. */
export type ForgottenSaves = Map<Handle, number>;

const ENTRY_BYTES = HANDLE_BYTES + 8;

const savesRoot = (store: string): string => `superseded/${store}/`;

export function noteForgottenSave(saves: ForgottenSaves, id: Handle, time: number): void {
  saves.set(id, Math.max(saves.get(id) ?? -Infinity, time));
}

/**
 * Writes the times of forgotten saves to the witness. No journal entry names the object: the times are true even if the
 * attempt is aborted.
 */
export async function keepForgottenSaves(ctx: Context, store: string, saves: ForgottenSaves): Promise<void> {
  if (saves.size === 0) return;
  const bytes = Buffer.alloc(saves.size * ENTRY_BYTES);
  let offset = 0;
  let newest = 0;
  for (const [id, time] of saves) {
    offset = bytes.writeDoubleLE(time, offset + bytes.write(id, offset, "hex"));
    newest = Math.max(newest, time);
  }
  await ctx.witness.put(`${savesRoot(store)}${newest}_${sha256(bytes)}`, bytes, { ifAbsent: true });
}

/** What one Forget kept, and the latest time in it. */
export interface SavesObject {
  readonly key: string;
  readonly newest: number;
}

export async function listForgottenSaves(ctx: Context, store: string): Promise<SavesObject[]> {
  const root = savesRoot(store);
  return (await ctx.witness.list(root)).map(({ key }) => ({ key, newest: Number.parseFloat(key.slice(root.length)) }));
}

/** From the given objects, or else from all. */
export async function readForgottenSaves(
  ctx: Context,
  store: string,
  ids: ReadonlySet<Handle>,
  objects?: readonly SavesObject[],
): Promise<ForgottenSaves> {
  const saves: ForgottenSaves = new Map();
  const read = async ({ key }: SavesObject): Promise<void> => {
    const bytes = await ctx.witness.get(key);
    for (let offset = 0; bytes && offset < bytes.length; offset += ENTRY_BYTES) {
      const id = bytes.toString("hex", offset, offset + HANDLE_BYTES);
      if (ids.has(id)) noteForgottenSave(saves, id, bytes.readDoubleLE(offset + HANDLE_BYTES));
    }
  };
  if (ids.size > 0) await pMap(objects ?? (await listForgottenSaves(ctx, store)), read, { concurrency: 16 });
  return saves;
}
