// A search reads the documents themselves, newest first, a bounded number in each call. There is no index of titles or
// names, so a redaction has nothing more to remove.

import pMap from "p-map";
import { at, sum } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Located, unlessDamaged } from "../../storage/catalog/entry.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { readingAfresh } from "../../store/access/access.ts";
import type { PersonalPiece, TrailEvent } from "./formats.ts";
import { byRecord, documentIdsAbout, summarizeDocument } from "./listing.ts";
import {
  EVIDENCE_PREFIX,
  evidenceId,
  idPattern,
  isEventId,
  OPENING,
  PERSONAL_PREFIX,
  personalId,
  recordOf,
} from "./names.ts";
import { lookUp, wholeCodeIn } from "./public-index.ts";
import type * as schemas from "./schemas.ts";
import { matcherOf, type Searchable } from "./search-terms.ts";
import { parsePiece, readPieces } from "./slots.ts";

/** A call ends once it has passed any of these. */
const MOST = { documents: 500, bytesRead: 16 * 2 ** 20, bytesAnswered: 2 ** 20 };
const READ_TOGETHER = 16;

export type FoundDocument = Inferred<typeof schemas.foundDocument>;
export type FoundDocuments = Inferred<typeof schemas.foundDocuments>;

export interface DocumentSearch {
  readonly text?: string | undefined;
  readonly timeZone?: string | undefined;
  /** Whether the caller may see titles and signers. If not, they are not read, and so not searched either. */
  readonly seesPersonal: boolean;
  readonly after?: string | undefined;
  readonly limit: number;
}

/** Where a document's pieces lie. */
interface Stored {
  readonly id: string;
  readonly events: readonly Located[];
  readonly redaction: Located | undefined;
  /** The piece with its title and signers. */
  readonly content: Located | undefined;
}

/** Newest first. `only` is the start of their ids. */
async function* storedDocuments(image: ImageReader, only: string, search: DocumentSearch): AsyncGenerator<Stored> {
  const scan = (root: string): AsyncGenerator<Located[]> =>
    byRecord(image.groupsBackwards(root + only, search.after && root + search.after));
  const personalParts = search.seesPersonal ? scan(PERSONAL_PREFIX) : undefined;
  let part = await personalParts?.next();
  for await (const entries of scan(EVIDENCE_PREFIX)) {
    const id = recordOf(at(entries, 0).name);
    while (part?.value && recordOf(at<Located>(part.value, 0).name) > id) part = await personalParts?.next();
    const personal: Located[] = part?.value ?? [];
    yield {
      id,
      events: entries.filter(({ name }) => isEventId(name)).reverse(),
      redaction: entries.find(({ name }) => name === evidenceId(id, "redaction")),
      content: personal.find(({ name }) => name === personalId(id, OPENING)),
    };
  }
}

/** Gives the document if it matches. Only then is its whole trail read. */
async function examine(
  image: ImageReader,
  { id, events, redaction, content }: Stored,
  matches: (document: Searchable) => boolean,
): Promise<{ found?: FoundDocument; isUnreadable?: boolean }> {
  const read = (entries: readonly Located[]): Promise<Buffer[] | undefined> =>
    unlessDamaged(
      readPieces(
        image,
        entries.filter(({ stub }) => !stub),
      ),
    );
  const [opening] = events;
  if (opening?.name !== evidenceId(id, OPENING) || opening.stub) return { isUnreadable: true };
  const [ends, personal] = await Promise.all([
    read([opening, ...events.slice(1).slice(-1)]),
    content && read([content]),
  ]);
  if (!ends) return { isUnreadable: true };
  const { title, signers } = (personal?.[0] && parsePiece<PersonalPiece>(personal[0]).content) || {};
  const { createdAt, finishedAt = createdAt } = summarizeDocument(id, ends.map(parsePiece<TrailEvent>));
  const texts = [title ?? "", ...(signers ?? []).flatMap(({ name, address }) => [name, address])];
  if (!matches({ id, times: [createdAt, finishedAt], texts })) return { isUnreadable: content && !signers };
  const [trail, record] = await Promise.all([read(events), redaction && read([redaction])]);
  if (!trail || (redaction && !record)) return { isUnreadable: true };
  const summary = summarizeDocument(id, trail.map(parsePiece<TrailEvent>), record?.[0]);
  return { found: { ...summary, personal: title && signers ? { title, signers } : undefined } };
}

/** The document that a whole id or a verification code names. It is found without looking through the others. */
async function namedBy(ctx: Context, store: string, text: string): Promise<string | undefined> {
  const id = text.toLowerCase().replace(/\.(redacted\.pdf|pdf|json)$/, "");
  if (idPattern("doc").test(id)) return id;
  const code = wholeCodeIn(text);
  const found = code && (await lookUp(ctx, { code }));
  return found && found.store === store ? found.document : undefined;
}

/** The text may be any identifier of a signer, such as the user id that the application gave. */
async function aboutPerson(image: ImageReader, text: string): Promise<string[]> {
  try {
    return await documentIdsAbout(image, text);
  } catch (error) {
    if (hasCode(error, "invalid_text")) return [];
    throw error;
  }
}

/** Newest first. While there is a `next`, older documents remain to be searched, even if this page is empty. */
export async function findDocuments(ctx: Context, store: string, search: DocumentSearch): Promise<FoundDocuments> {
  const { timeZone = "utc", seesPersonal, limit } = search;
  const text = search.text?.trim() ?? "";
  const hasTerms = matcherOf(text, ctx.clock.now(), timeZone);
  const named = await namedBy(ctx, store, text);
  return readingAfresh(ctx, store, async (image) => {
    const ofPerson = seesPersonal && !named ? await aboutPerson(image, text) : [];
    const known = new Set(named ? [named] : ofPerson);
    const matches = (document: Searchable): boolean => known.has(document.id) || hasTerms(document);
    const stored = storedDocuments(image, named ?? "doc_", search);
    const items: FoundDocument[] = [];
    const spent = { searched: 0, unreadable: 0, bytesRead: 0, bytesAnswered: 0 };
    const hasRoom = (): boolean =>
      items.length < limit &&
      spent.searched < MOST.documents &&
      spent.bytesRead < MOST.bytesRead &&
      spent.bytesAnswered < MOST.bytesAnswered;
    let [upcoming, last] = [await stored.next(), search.after];
    while (!upcoming.done && hasRoom()) {
      const run: Stored[] = [];
      const size = Math.min(READ_TOGETHER, MOST.documents - spent.searched, limit - items.length);
      for (; !upcoming.done && run.length < size; upcoming = await stored.next()) run.push(upcoming.value);
      for (const { found, isUnreadable } of await pMap(run, (each) => examine(image, each, matches))) {
        if (found) items.push(found);
        if (found) spent.bytesAnswered += Buffer.byteLength(JSON.stringify(found));
        if (isUnreadable) spent.unreadable++;
      }
      spent.searched += run.length;
      spent.bytesRead += sum(run, ({ events, content }) => sum(events, ({ size }) => size) + (content?.size ?? 0));
      last = run.at(-1)?.id;
    }
    return { items, searched: spent.searched, unreadable: spent.unreadable, next: upcoming.done ? undefined : last };
  });
}
