import pMap from "p-map";
import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Located } from "../../storage/catalog/entry.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { reading, readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { personRows } from "../../store/person-records/person-rows.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import { type Page, pageSize } from "../../store/reads/list.ts";
import type { DeliveryFacts, MessageFacts, TrailEvent } from "./formats.ts";
import { DELIVERY, type MessageSummary, summarizeMessage } from "./messages.ts";
import { EVIDENCE_PREFIX, evidenceId, isDocumentId, isEventId, OPENING, type Piece, recordOf } from "./names.ts";
import { personalParts } from "./planning-rule.ts";
import { redactionOf } from "./redaction-record.ts";
import type * as schemas from "./schemas.ts";
import { parsePiece, readPiece, readPieces } from "./slots.ts";
import { closingEventOf, loadTrail, signersOf } from "./trail.ts";

/** Evidence alone, so a list names nobody. */
export type DocumentSummary = Inferred<typeof schemas.documentSummary>;

export interface RecordQuery {
  /** The `next` of the page before. */
  readonly after?: string | undefined;
  readonly limit?: number | undefined;
  /** Leaves out what has been redacted, without reading it. */
  readonly unredacted?: boolean | undefined;
}

/** A record's events and its redaction record, as stored. */
interface Listed {
  readonly id: string;
  readonly events: readonly Buffer[];
  piece(piece: Piece): Buffer | undefined;
}

/** Gathers the pieces of each record, from a scan of their ids. */
export async function* byRecord(groups: AsyncIterable<readonly Located[]>): AsyncGenerator<Located[]> {
  let entries: Located[] = [];
  for await (const group of groups) {
    const entry = at(group, 0);
    if (entries[0] && recordOf(entries[0].name) !== recordOf(entry.name)) {
      yield entries;
      entries = [];
    }
    entries.push(entry);
  }
  if (entries.length > 0) yield entries;
}

function entriesByRecord(image: ImageReader, prefix: string, after?: string): AsyncGenerator<Located[]> {
  // "0" follows "/", so this starts after the last piece of that record.
  return byRecord(image.groups("revision", prefix, after && `${EVIDENCE_PREFIX}${after}0`));
}

async function listRecords<Item>(
  image: ImageReader,
  kind: "doc" | "msg",
  { after, limit, unredacted }: RecordQuery,
  summarize: (listed: Listed) => Item,
): Promise<Page<Item, string>> {
  const size = pageSize(limit);
  const found: { id: string; entries: Located[] }[] = [];
  for await (const all of entriesByRecord(image, `${EVIDENCE_PREFIX}${kind}_`, after)) {
    const id = recordOf(at(all, 0).name);
    const isRedaction = ({ name }: Located): boolean => name === evidenceId(id, "redaction");
    // A lost piece must not keep the other records from being listed, or from expiring. `check` names it.
    const intact = all.filter(({ stub }) => !stub);
    if (intact[0]?.name !== evidenceId(id, OPENING) || (unredacted && all.some(isRedaction))) continue;
    if (found.push({ id, entries: intact.filter((entry) => isEventId(entry.name) || isRedaction(entry)) }) > size)
      break;
  }
  const page = found.slice(0, size);
  const wanted = page.flatMap(({ entries }) => entries);
  const bytes = new Map((await readPieces(image, wanted)).map((piece, index) => [at(wanted, index).name, piece]));
  const items = page.map(({ id, entries }) => {
    const events = entries.flatMap(({ name }) => (isEventId(name) && bytes.get(name)) || []);
    return summarize({ id, events, piece: (piece) => bytes.get(evidenceId(id, piece)) });
  });
  return found.length > size ? { items, next: at(page, size - 1).id } : { items };
}

/** The ids of documents and then of messages. No piece is read, so a damaged record is listed too. */
export function recordIds(
  ctx: Context,
  store: string,
  { after, limit }: Omit<RecordQuery, "unredacted"> = {},
): Promise<Page<string, string>> {
  const size = pageSize(limit);
  return reading(ctx, store, async (image) => {
    const items: string[] = [];
    for await (const entries of entriesByRecord(image, EVIDENCE_PREFIX, after)) {
      if (items.length === size) return { items, next: at(items, size - 1) };
      items.push(recordOf(at(entries, 0).name));
    }
    return { items };
  });
}

export function summarizeDocument(id: string, events: readonly TrailEvent[], redaction?: Buffer): DocumentSummary {
  const ending = closingEventOf({ events });
  const signers = signersOf({ events });
  return {
    id,
    state: ending?.kind ?? "open",
    createdAt: at(events, 0).at,
    finishedAt: ending?.at,
    exempt: at(events, 0).exempt === true,
    signers: signers.length,
    signatures: signers.filter(({ signedAt }) => signedAt !== undefined).length,
    redaction: redaction && redactionOf(redaction),
  };
}

/** Oldest first. */
export function listDocuments(
  ctx: Context,
  store: string,
  query: RecordQuery = {},
): Promise<Page<DocumentSummary, string>> {
  return reading(ctx, store, (image) =>
    listRecords(image, "doc", query, ({ id, events, piece }) =>
      summarizeDocument(id, events.map(parsePiece<TrailEvent>), piece("redaction")),
    ),
  );
}

/** Oldest first. */
export function listMessages(
  ctx: Context,
  store: string,
  query: RecordQuery = {},
): Promise<Page<MessageSummary, string>> {
  const summarize = ({ id, events, piece }: Listed): MessageSummary => {
    const delivery = piece(DELIVERY);
    const facts = parsePiece<MessageFacts>(at(events, 0));
    return summarizeMessage(id, facts, delivery && parsePiece<DeliveryFacts>(delivery), piece("redaction"));
  };
  return reading(ctx, store, (image) => listRecords(image, "msg", query, summarize));
}

/** The documents that erasing this person would redact. A redacted one no longer leads back to anyone. */
export function documentIdsAbout(image: ImageReader, who: string): Promise<string[]> {
  const names = namesOf(image.handles, identifierOf(who));
  return lookAround(
    image,
    (around) => around.loadDataAbout(names),
    (inventory) => {
      const reach = inventory.cascade(personRows(inventory, names));
      return [...personalParts(inventory, reach.keys()).keys()].filter(isDocumentId);
    },
  );
}

/** Oldest first. */
export function documentsAbout(
  ctx: Context,
  store: string,
  who: string,
  { after = "", limit }: RecordQuery = {},
): Promise<Page<DocumentSummary, string>> {
  const size = pageSize(limit);
  return readingAfresh(ctx, store, async (image) => {
    const ids = (await documentIdsAbout(image, who)).filter((id) => id > after).sort();
    const summarize = async (id: string): Promise<DocumentSummary> =>
      summarizeDocument(id, (await loadTrail(image, id)).events, await readPiece(image, evidenceId(id, "redaction")));
    const items = await pMap(ids.slice(0, size), summarize, { concurrency: 4 });
    return ids.length > size ? { items, next: at(ids, size - 1) } : { items };
  });
}
