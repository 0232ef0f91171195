import pMap from "p-map";
import type { Context } from "../core/context.ts";
import { sharedRun } from "../core/shared-run.ts";
import { decodeHead, encodeFrame } from "../image/frame.ts";
import { handlesFor } from "../journal/handles.ts";
import { hasEnded, type Request } from "../requests/request.ts";
import { getRequest, openRequestIds } from "../requests/request-table.ts";
import { requestDisposal } from "../requests/submit.ts";

/**
 * A request's free text, which may quote what is to be forgotten. It lies beside the images, where no backup copies it
 * and dispose can delete it, and never in a table, whose log would keep it.
 */
export interface Note {
  readonly reason?: string | undefined;
  readonly ticket?: string | undefined;
}

const notesRoot = (store: string): string => `notes/${store}/`;
const noteKey = ({ store, id }: Request): string => `${notesRoot(store)}${id}/note`;

/** The request must exist already: a note with no open request is disposed of. */
export async function writeNote(ctx: Context, request: Request, note: Note): Promise<void> {
  await ctx.content.put(noteKey(request), encodeFrame(await handlesFor(ctx, request.store), note));
  // This writer may have slept while the schedule took the request up.
  if ((await getRequest(ctx, request.id)).status !== "previewing") await requestDisposal(ctx, request.store);
}

export async function readNote(ctx: Context, request: Request): Promise<Note> {
  if (!request.register?.hasNote || hasEnded(request)) return {};
  const bytes = await ctx.content.get(noteKey(request));
  return bytes ? decodeHead<Note>(await handlesFor(ctx, request.store), noteKey(request), bytes) : {};
}

const purgeNote = (ctx: Context, store: string, request: string): Promise<unknown> =>
  ctx.content.purge(`${notesRoot(store)}${request}/`);

/** Gives the open requests that have a note. */
async function purgeEndedNotes(ctx: Context, store: string): Promise<Set<string>> {
  // Listed first, so that the request of each note is in the index by the time that is read.
  const noted = await ctx.content.folders(notesRoot(store));
  const open = new Set(noted.length > 0 ? await openRequestIds(ctx, store) : []);
  const spent = noted.filter((request) => !open.has(request));
  await pMap(spent, (request) => purgeNote(ctx, store, request), { concurrency: 8 });
  return new Set(noted.filter((request) => open.has(request)));
}

/** For the dispose step: erases the notes of ended requests, and that of the one about to complete. */
export async function purgeNotes(ctx: Context, { id, store, results }: Request): Promise<void> {
  const noted = await sharedRun(ctx, `notes/${store}`, () => purgeEndedNotes(ctx, store));
  if (noted.has(id) && !results.at(-1)?.counts.held) await purgeNote(ctx, store, id);
}
