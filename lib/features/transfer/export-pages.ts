import pMap from "p-map";
import { at, runsOf } from "../../kernel/common/collections.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { forbidden, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { PresignedLink } from "../../kernel/ports/object-store.ts";
import { damaged, type Located } from "../../storage/catalog/entry.ts";
import { assertWhole } from "../../storage/catalog/inventory.ts";
import { type BlobAddress, blobOf, readRecords, streamBlob } from "../../storage/catalog/records.ts";
import { decodeHead, encodeFrame } from "../../storage/image/frame.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { inStoredOrder } from "../../storage/image/verify-rows.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { issueTicket, readTicket } from "../../storage/journal/tickets.ts";
import { epochOf } from "../../storage/journal/tombstones.ts";
import { exportsRoot } from "../../storage/layout.ts";
import { reading, writing } from "../../store/access/access.ts";
import { loadExpectedInventory } from "../../store/access/seen-tail.ts";
import { canLink } from "../../store/saves/uploads.ts";
import { getOutsideCopy, markDestroyed, recordOutsideCopy } from "../outside/copies.ts";
import { type Mark, type Moment, noteCopy } from "./copy-notes.ts";
import { exportable } from "./omissions.ts";
import { noteReserved } from "./provenance.ts";
import { interrupted } from "./refusals.ts";
import type * as schemas from "./schemas.ts";
import { stampFor } from "./stamps.ts";
import { encodeRecords, exportPartBytes, HEADER_BYTES, type WireRecord } from "./wire.ts";

const LINK_SECONDS = 60;
const PAGE_ROWS = 2000;

export interface ExportOrder {
  readonly kind: "export" | "bundle";
  readonly by: string;
  readonly omitLost?: boolean | undefined;
}

export type ExportPlan = Inferred<typeof schemas.exportPlan>;

/** What a client has made of a plan. */
export type WrittenCopy = Inferred<typeof schemas.writtenCopy>;

export type PageAddress = Inferred<typeof schemas.pageAddress>;

const pageKey = ({ site }: ImageReader, page: string): string => exportsRoot(site) + page;
const sliceBytes = (ctx: Context): number => 2 * exportPartBytes(ctx);

/**
 * Fixes what an export holds, as pages that list where records lie. Pages are kept in the image, so they go with it,
 * and are named by their contents, so that exports of one base share them.
 */
export async function planExport(
  ctx: Context,
  store: string,
  { kind, by, omitLost = false }: ExportOrder,
): Promise<ExportPlan> {
  const plan = await writing(ctx, store, async (image, lease) => {
    const inventory = assertWhole(await loadExpectedInventory(ctx, image.head));
    const { rows: kept, omitted } = exportable(inventory, store, omitLost);
    const weight = (row: number): number =>
      Math.max(HEADER_BYTES + inventory.recordSize(row), exportPartBytes(ctx) / PAGE_ROWS);
    const writePage = async (rows: number[]): Promise<string> => {
      const entries = rows.map((row) => ({ ...inventory.locate(row), name: "", nameHandle: "", handle: "" }));
      const bytes = encodeFrame(image.handles, entries);
      const page = image.handles("export-page", sha256(bytes));
      await ctx.content.put(pageKey(image, page), bytes, { ifAbsent: true, signal: lease() });
      return page;
    };
    const runs = runsOf(inStoredOrder(inventory, kept), exportPartBytes(ctx), weight);
    const pages = await pMap(runs, writePage, { concurrency: 16 });
    await noteReserved(ctx, store, inventory);
    const { generation, seq } = image.head;
    const moment: Moment = {
      generation,
      epoch: epochOf(image.head),
      seq,
      at: ctx.clock.now(),
      partial: omitted && true,
    };
    const ticket = issueTicket(image.handles, "export", moment);
    return { generation, image: image.head.image.name, pages, records: kept.length, ticket, omitted };
  });
  const { id } = await recordOutsideCopy(ctx, store, { kind, generation: plan.generation, by });
  return { ...plan, sliceBytes: sliceBytes(ctx), copy: id };
}

function readingPage<T>(
  ctx: Context,
  address: PageAddress,
  use: (entries: Located[], handles: Handles) => Promise<T>,
): Promise<T> {
  return reading(ctx, address.store, async (image) => {
    if (image.head.image.name !== address.image) throw interrupted(address.store);
    const key = pageKey(image, address.page);
    const bytes = await ctx.content.get(key);
    if (!bytes) throw damaged(key, "is missing");
    return use(decodeHead<Located[]>(image.handles, key, bytes), image.handles);
  });
}

export function readExportPage(ctx: Context, address: PageAddress, offset: number): Promise<Buffer> {
  return readingPage(ctx, address, async (entries, handles) => {
    const records = (await readRecords(ctx, entries)).map(({ document, payload }, index): WireRecord => {
      const { kind, digest, external, size, savedAt, sequence } = at(entries, index);
      const clockSecond = kind === "revision" ? sequence : 0;
      return {
        kind: kind as WireRecord["kind"],
        document: kind === "content" ? Buffer.from(digest) : document,
        payload: external ? size : payload,
        stamp: kind === "content" ? undefined : stampFor(handles, digest, { savedAt, clockSecond }),
      };
    });
    return encodeRecords(records).subarray(offset, offset + sliceBytes(ctx));
  });
}

function blobAt(entries: readonly Located[], record: number): BlobAddress {
  const entry = entries[record];
  const blob = entry && blobOf(entry);
  if (!blob) throw invalid("invalid_input", `Record ${record} of the page has no payload apart from it.`);
  return blob;
}

export async function linkExportPayload(
  ctx: Context,
  address: PageAddress,
  record: number,
): Promise<PresignedLink | undefined> {
  if (!canLink(ctx)) return undefined;
  return readingPage(ctx, address, async (entries) =>
    ctx.content.presign?.({ method: "GET", key: blobAt(entries, record).key, seconds: LINK_SECONDS }),
  );
}

export async function openExportPayload(
  ctx: Context,
  address: PageAddress,
  record: number,
): Promise<AsyncIterable<Uint8Array>> {
  return streamBlob(ctx, await readingPage(ctx, address, async (entries) => blobAt(entries, record)));
}

/**
 * Called just before a copy appears at its destination. It refuses if a Forget has happened meanwhile, and otherwise
 * notes the copy in the witness, so that a later import recognises it.
 */
export async function closeExport(ctx: Context, store: string, ticket: string, written: WrittenCopy): Promise<void> {
  const head = await enter(ctx, store);
  const moment = readTicket<Moment>(await handlesFor(ctx, store), "export", ticket);
  if (!moment) throw invalid("unknown_export", `Store ${store} has started no such export.`);
  if (epochOf(head) !== moment.epoch) throw interrupted(store);
  const { manifest, bundle } = written;
  const marks: Mark[] = [{ objects: manifest }];
  if (bundle) marks.push({ bundle: bundle.manifest, generation: String(moment.generation) });
  if (bundle?.times) marks.push({ times: bundle.times });
  await noteCopy(ctx, store, marks, moment);
}

/** Records, for whoever started an export, that it failed and that what it wrote is deleted. */
export async function abandonExport(ctx: Context, store: string, copy: string, by: string): Promise<void> {
  await enter(ctx, store);
  const { kind, by: taker } = await getOutsideCopy(ctx, store, copy);
  if (taker !== by || (kind !== "export" && kind !== "bundle")) {
    throw forbidden("not_own_export", `Copy ${copy} is not an export or a bundle that you started.`);
  }
  await markDestroyed(ctx, store, copy, by);
}
