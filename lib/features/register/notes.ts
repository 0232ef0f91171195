import pMap from "p-map";
import { hasEnded, type Request } from "../../forget/requests/request.ts";
import { getRequest, openRequestIds, openRequests } from "../../forget/requests/request-table.ts";
import { requestDisposal } from "../../forget/requests/submit.ts";
import { ignoring } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { sharedRun } from "../../kernel/ports/shared-run.ts";
import { decodeHead, encodeFrame } from "../../storage/image/frame.ts";
import { enter } from "../../storage/journal/gate.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { noteFolder, notesRoot } from "../../storage/layout.ts";
import { isAskerErased, namesAsker } from "./erased-asker.ts";

/**
 * A request's free text, which may quote what is to be forgotten. It lies beside the images, where no backup copies it
 * and dispose can delete it, and never in a table, whose log would keep it.
 */
export interface Note {
  readonly reason?: string | undefined;
  readonly ticket?: string | undefined;
}

/** A note's `owner` is the id of a request, or of a hold. */
const noteKey = (store: string, owner: string): string => `${noteFolder(store, owner)}note`;

const isHoldId = (owner: string): boolean => /^hold-[0-9a-f]+$/.test(owner);

export async function putNote(ctx: Context, store: string, owner: string, { reason, ticket }: Note): Promise<void> {
  await ctx.content.put(noteKey(store, owner), encodeFrame(await handlesFor(ctx, store), { reason, ticket }));
}

export async function getNote(ctx: Context, store: string, owner: string): Promise<Note> {
  const key = noteKey(store, owner);
  const bytes = await ctx.content.get(key);
  return bytes ? decodeHead<Note>(await handlesFor(ctx, store), key, bytes) : {};
}

/** Stores a request's note. The request must exist already, since a note with no open request is disposed of. */
export async function writeNote(ctx: Context, request: Request, note: Note): Promise<void> {
  await putNote(ctx, request.store, request.id, note);
  // If the request moved on or its asker was erased during this write, disposal may have missed the note, so ask for
  // another.
  const hasMoved = (await getRequest(ctx, request.id)).status !== request.status;
  if (hasMoved || (await isAskerErased(ctx, request))) await requestDisposal(ctx, request.store);
}

export async function readNote(ctx: Context, request: Request): Promise<Note> {
  if (!request.register?.hasNote || hasEnded(request)) return {};
  return getNote(ctx, request.store, request.id);
}

const purgeNote = (ctx: Context, store: string, request: string): Promise<unknown> =>
  ctx.content.purge(noteFolder(store, request));

/** The ids of the requests and holds that have a note, by whether they are still open. */
export async function notedRequests(ctx: Context, store: string): Promise<{ open: Set<string>; ended: string[] }> {
  const noted = await ctx.content.folders(notesRoot(store));
  const holds = noted.some(isHoldId) ? await holdsOf(ctx, await enter(ctx, store)) : [];
  const indexed = new Set([
    ...(noted.length > 0 ? await openRequestIds(ctx, store) : []),
    ...holds.map(({ id }) => id),
  ]);
  // A table that was only just rolled back lacks open requests, so each that the index lacks is looked up.
  const isOpen = async (id: string): Promise<boolean> => {
    if (indexed.has(id) || isHoldId(id)) return indexed.has(id);
    const request = await getRequest(ctx, id).catch(ignoring("unknown_request"));
    return request !== undefined && !hasEnded(request);
  };
  const flags = await pMap(noted, isOpen, { concurrency: 16 });
  return { open: new Set(noted.filter((_, index) => flags[index])), ended: noted.filter((_, index) => !flags[index]) };
}

/** Gives the open requests that have a note. */
async function purgeEndedNotes(ctx: Context, store: string): Promise<{ open: Set<string>; access: Request[] }> {
  const { open, ended } = await notedRequests(ctx, store);
  await pMap(ended, (request) => purgeNote(ctx, store, request), { concurrency: 8 });
  const requests = open.size > 0 ? await openRequests(ctx, store) : [];
  return { open, access: requests.filter(({ id, kind }) => kind === "access" && open.has(id)) };
}

/**
 * For the dispose step: erases the notes of ended requests, and that of the one about to complete. An access request
 * can stay open after its asker's erasure, but its note cannot.
 */
export async function purgeNotes(ctx: Context, request: Request): Promise<void> {
  const { id, store, results } = request;
  const { open, access } = await sharedRun(ctx, `notes/${store}`, () => purgeEndedNotes(ctx, store));
  if (open.has(id) && !results.at(-1)?.counts.held) await purgeNote(ctx, store, id);
  const purgeIfErased = async (asked: Request): Promise<void> => {
    const isErased = (await isAskerErased(ctx, asked)) || (await namesAsker(ctx, request, asked));
    if (isErased) await purgeNote(ctx, store, asked.id);
  };
  await pMap(access, purgeIfErased, { concurrency: 8 });
}
