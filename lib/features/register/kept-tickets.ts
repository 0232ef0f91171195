import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import { openRequests, updateRequest } from "../../forget/requests/request-table.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { append } from "../../storage/journal/journal.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { standingOf } from "../../store/people/standing.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { readNote } from "./notes.ts";
import { matchPatterns } from "./ticket-patterns.ts";

async function namesNothing(image: ImageReader, text: string, named: readonly Handle[]): Promise<boolean> {
  const identifier = identifierOf(text);
  if (namesOf(image.handles, identifier).some((name) => named.includes(name))) return false;
  const [{ status }, { stored }] = await Promise.all([standingOf(image, identifier), image.historyOf(text)]);
  return status === "unknown" && stored.length === 0;
}

/**
 * The form in which a ticket or a case reference may be kept for good, if any. A pattern such as `user-#` also fits
 * identifiers, so text is never kept if it is an id or a person in the store, or one of the people `named`.
 */
export async function keptFormOf(
  ctx: Context,
  store: string,
  text: string | undefined,
  named: readonly Handle[] = [],
): Promise<string | undefined> {
  const kept = text && matchPatterns((await enter(ctx, store)).ticketPatterns ?? [], text);
  if (!kept) return undefined;
  const spellings = [...new Set([text, kept, kept.toLowerCase()])];
  const verdicts = await unlessDamaged(
    readingAfresh(ctx, store, (image) => pMap(spellings, (spelling) => namesNothing(image, spelling, named))),
  );
  return verdicts?.every(Boolean) ? kept : undefined;
}

async function keepTicket(ctx: Context, request: Request): Promise<void> {
  const { id, store, roots } = request;
  const { ticket } = await readNote(ctx, request);
  if (ticket === undefined || roots === undefined || request.register?.keptTicket) return;
  const keptTicket = await keptFormOf(ctx, store, ticket, (await pinnedJson<StoredRoots>(ctx, store, roots)).subjects);
  if (keptTicket === undefined) return;
  await updateRequest(ctx, id, ({ register, updatedAt }) =>
    register ? { register: { ...register, keptTicket }, updatedAt } : undefined,
  );
}

/** Replaces the store's patterns. They apply to its open requests too, and what is already kept stays. */
export async function setTicketPatterns(
  ctx: Context,
  store: string,
  patterns: readonly string[],
  by?: string,
): Promise<JournalEntry> {
  const ticketPatterns = patterns.length > 0 ? [...new Set(patterns)] : undefined;
  const head = await append(ctx, store, (current) =>
    String(current.ticketPatterns) === String(ticketPatterns) ? undefined : { kind: "settings", ticketPatterns, by },
  );
  await pMap(await openRequests(ctx, store), (request) => keepTicket(ctx, request), { concurrency: 16 });
  return head;
}
