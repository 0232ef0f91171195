import { at } from "../../kernel/common/collections.ts";
import { failed, unknownFormat } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Located } from "../../storage/catalog/entry.ts";
import { slotKey } from "../../storage/image/batch-keys.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { writeToTail } from "../../storage/image/write-tail.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { writing } from "../../store/access/access.ts";
import { watchTail } from "../../store/access/long-tail.ts";
import { creating } from "../../store/access/stores.ts";
import { loadArtifacts } from "../../store/reads/read.ts";
import { checkItems, draftSaves } from "../../store/saves/draft-saves.ts";
import { fitNewStore } from "../../store/saves/new-store.ts";
import { type MeasuredItem, measureItems } from "../../store/saves/prepare.ts";
import { PIECE_TYPE } from "./names.ts";

/** Each lost race means that another writer has won, so this many can append to one trail at once. */
const MAX_RACES = 64;

export interface NewPiece {
  readonly id: string;
  readonly payload: Buffer;
  readonly dependencies?: readonly Reference[];
  readonly about?: readonly string[] | undefined;
}

/** A place that is filled once, by one conditional write of all its pieces. */
export interface Slot {
  /** Every id that any contender for it could write. They name the slot. */
  readonly ids: readonly string[];
  readonly pieces: readonly NewPiece[];
}

export const jsonBytes = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

export const referenceTo = ({ name, digest }: Located): Reference => ({ id: name, revision: digest });

const measurePieces = (ctx: Context, store: string, { pieces }: Slot): Promise<MeasuredItem[]> =>
  measureItems(
    ctx,
    store,
    pieces.map((piece) => ({ ...piece, mediaType: PIECE_TYPE })),
    { reserved: true },
  );

async function put(image: ImageReader, slot: Slot, lease: Lease): Promise<boolean> {
  const { ctx, handles, site } = image;
  const items = await measurePieces(ctx, image.head.store, slot);
  // Skip the usual ordering against earlier saves: nothing ever asks for a piece's latest revision.
  const times = items.map(({ startedAt }) => ({ savedAt: startedAt, clockSecond: 0 }));
  const { drafts } = await draftSaves(image, await checkItems(image, items), times, lease);
  const key = slotKey(
    site,
    slot.ids.map((id) => handles("id", id)),
  );
  if ((await writeToTail(image, key, drafts, lease)) === "exists") return false;
  await watchTail(image, key);
  return true;
}

/**
 * Writes the slot that `next` returns. After a lost race or a replacement it calls `next` again, which must return
 * `undefined` if its own write is already there.
 */
export async function fillSlot(
  ctx: Context,
  store: string,
  next: (image: ImageReader) => Promise<Slot | undefined>,
): Promise<void> {
  const attempt = async (image: ImageReader, lease: Lease): Promise<boolean> => {
    const slot = await next(image);
    return slot === undefined || put(image, slot, lease);
  };
  for (let race = 0; race < MAX_RACES; race++) if (await writing(ctx, store, attempt)) return;
  throw failed("busy", "The record changed too often. Try again.");
}

/** Fills the first slot of a new record, whose id nobody else knows yet. A store that is new is created. */
export function openRecord(ctx: Context, store: string, slot: Slot): Promise<void> {
  return creating(
    ctx,
    store,
    async () => fitNewStore(ctx, store, await measurePieces(ctx, store, slot)),
    () => fillSlot(ctx, store, async (image) => ((await findPiece(image, at(slot.ids, 0))) ? undefined : slot)),
  );
}

export async function findPiece(image: ImageReader, id: string): Promise<Located | undefined> {
  return (await image.revisionsOf(id))[0];
}

export async function readPieces(image: ImageReader, entries: readonly Located[]): Promise<Buffer[]> {
  return (await loadArtifacts(image, entries)).map(({ bytes }) => bytes);
}

export async function readPiece(image: ImageReader, id: string): Promise<Buffer | undefined> {
  const entry = await findPiece(image, id);
  return entry && (await readPieces(image, [entry]))[0];
}

export function parsePiece<T extends object>(bytes: Buffer): T {
  const piece = JSON.parse(bytes.toString());
  if (piece.format === 1) return piece;
  throw unknownFormat("Record", piece.format);
}

export async function readJsonPiece<T extends object>(image: ImageReader, id: string): Promise<T | undefined> {
  const bytes = await readPiece(image, id);
  return bytes && parsePiece<T>(bytes);
}
