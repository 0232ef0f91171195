import { LRUCache } from "lru-cache";
import { sha256 } from "../../kernel/common/digest.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import { peek } from "../catalog/cache.ts";
import { BLOCK_HEAD_BYTES, Catalog, FIELD, ROW_BYTES } from "../catalog/catalog.ts";
import type { Handle } from "../journal/handles.ts";
import type { CatalogLeaf } from "./catalog-leaf.ts";
import { type CatalogSpan, verifiedBytes } from "./descriptor.ts";
import type { PinnedReader } from "./pinned-reader.ts";

// The cache holds the leaves of about a quarter of a million rows. Of each leaf in which it has looked for an id, a
// process also keeps an *outline*, which is a hundred times smaller. With that it reads and verifies just a few rows.

const ROWS_PER_PIECE = 32;
const PIECE_BYTES = ROWS_PER_PIECE * ROW_BYTES;
const DIGEST_BYTES = 32;
/** Enough for eight million rows, in about 30 MB. */
const MOST_OUTLINES = 16_384;

interface Outline {
  /** The first two bytes of each row's name handle. */
  readonly prints: Uint16Array;
  /** Of each piece of the rows, taken from a leaf that had matched its own digest. */
  readonly digests: Buffer;
}

const outlinesOf = perContext(() => new LRUCache<string, Outline>({ max: MOST_OUTLINES }));

const pieceOf = (rows: Buffer, piece: number): Buffer => rows.subarray(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES);

function outlineOf({ block, length }: CatalogLeaf): Outline {
  const rows = block.subarray(BLOCK_HEAD_BYTES, BLOCK_HEAD_BYTES + length * ROW_BYTES);
  const prints = new Uint16Array(length);
  for (let row = 0; row < length; row++) prints[row] = rows.readUInt16BE(row * ROW_BYTES + FIELD.nameHandle);
  const pieces = Math.ceil(length / ROWS_PER_PIECE);
  const digests = Buffer.alloc(pieces * DIGEST_BYTES);
  for (let piece = 0; piece < pieces; piece++) digests.write(sha256(pieceOf(rows, piece)), piece * DIGEST_BYTES, "hex");
  return { prints, digests };
}

async function readRows(
  reader: PinnedReader,
  { key, offset = 0 }: CatalogSpan,
  { prints, digests }: Outline,
  nameHandle: Handle,
): Promise<Buffer[]> {
  const print = Number.parseInt(nameHandle.slice(0, 4), 16);
  const [first, last] = [prints.indexOf(print), prints.lastIndexOf(print)];
  if (first < 0) return [];
  const firstPiece = Math.floor(first / ROWS_PER_PIECE);
  const start = firstPiece * ROWS_PER_PIECE;
  const end = Math.min(Math.ceil((last + 1) / ROWS_PER_PIECE) * ROWS_PER_PIECE, prints.length);
  const range = { offset: offset + BLOCK_HEAD_BYTES + start * ROW_BYTES, length: (end - start) * ROW_BYTES };
  const bytes = await reader.ctx[reader.bucket].get(key, range);
  const found: Buffer[] = [];
  for (let piece = 0; piece * ROWS_PER_PIECE < end - start; piece++) {
    const digest = digests.toString(
      "hex",
      (firstPiece + piece) * DIGEST_BYTES,
      (firstPiece + piece + 1) * DIGEST_BYTES,
    );
    const rows = verifiedBytes(key, bytes && pieceOf(bytes, piece), digest);
    for (let from = 0; from < rows.length; from += ROW_BYTES) {
      if (prints[start + piece * ROWS_PER_PIECE + from / ROW_BYTES] !== print) continue;
      const row = rows.subarray(from, from + ROW_BYTES);
      if (row.toString("hex", FIELD.nameHandle, FIELD.handle) === nameHandle) found.push(row);
    }
  }
  return found;
}

/** At least those rows of a leaf that have this name, in order. */
export async function rowsWithName(
  reader: PinnedReader,
  span: CatalogSpan,
  name: string,
  nameHandle: Handle,
): Promise<Catalog> {
  if (span.isFormer) return reader.rows(span);
  const outlines = outlinesOf(reader.ctx);
  const cacheKey = reader.cacheKey(span.key, span.offset);
  const outline = outlines.get(span.sha256);
  const cachedLeaf = peek<CatalogLeaf>(reader.ctx, cacheKey);
  if (outline && !cachedLeaf) return Catalog.ofOneName(await readRows(reader, span, outline, nameHandle), name);
  const leaf = cachedLeaf ?? (await reader.leaf(span));
  if (!outline) outlines.set(span.sha256, outlineOf(leaf));
  return leaf.rows;
}
