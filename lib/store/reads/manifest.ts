import { failed } from "../../kernel/errors/errors.ts";
import { buildManifest, decisionKey, type Manifest, type ManifestEntry } from "../../kernel/graft/manifest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { type Catalog, FIELD } from "../../storage/catalog/catalog.ts";
import { damaged, hasPayload } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { assertWhole } from "../../storage/catalog/inventory.ts";
import { KNOWN_LOSS_REMEDY, stubRows } from "../../storage/catalog/stubs.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { inKeyOrder, readingDeadline, readUntil, withoutCaches } from "../../storage/image/read-bytes.ts";
import { reading } from "../access/access.ts";
import { pageOfListing } from "../access/long-listing.ts";
import { loadExpectedInventory } from "../access/seen-tail.ts";
import { deletedFromCopies } from "./deleted-rows.ts";

function* entriesOf(catalog: Catalog, rows: Iterable<number>): Generator<ManifestEntry> {
  for (const row of rows) {
    const kind = catalog.kind(row);
    const digest = catalog.digest(row);
    const size = catalog.number(row, FIELD.documentSize);
    if (hasPayload(kind)) {
      const content = catalog.content(row);
      yield { kind: "content", key: content, size: catalog.number(row, FIELD.size), digest: content };
    }
    if (kind === "revision") yield { kind: "revisions", key: digest, size, digest };
    if (kind === "selection") yield { kind: "selections", key: digest, size, digest };
    if (kind === "decision") {
      const key = decisionKey(catalog.name(row), catalog.number(row, FIELD.sequence), digest);
      yield { kind: "decisions", key, size, digest };
    }
  }
}

/** A manifest, with the records whose bytes it speaks for. */
interface ManifestWithRows {
  readonly manifest: Manifest;
  readonly inventory: Inventory;
  readonly rows: readonly number[];
}

async function manifestWithRows({ ctx, head, met }: ImageReader): Promise<ManifestWithRows> {
  const inventory = assertWhole(await loadExpectedInventory(withoutCaches(ctx), head));
  for (const key of inventory.tailKeys) met.add(key);
  const deleted = deletedFromCopies(inventory);
  const stubs = stubRows(inventory).filter((row) => !deleted.has(row)).length;
  if (stubs > 0) {
    throw failed(
      "lost",
      `Store ${head.store} has lost records (${stubs}), so it has no manifest that Graft would accept.`,
      {
        next: `"forgetgate check ${head.store}" lists them. ${KNOWN_LOSS_REMEDY}`,
      },
    );
  }
  const rows = inKeyOrder(
    inventory,
    inventory.rowsWhere((row) => !deleted.has(row)),
  );
  return { manifest: buildManifest(entriesOf(inventory, rows)), inventory, rows };
}

/**
 * Graft's manifest, or up to `size` of its objects. A manifest vouches for bytes, so each page also reads and hashes as
 * many records as it lists objects, and is cut short if that takes long. There are no more records than objects, so
 * the last page is given only once every byte has been verified.
 */
export function manifest(
  ctx: Context,
  store: string,
  { offset = 0, size = Infinity } = {},
): Promise<Manifest & { next?: number }> {
  return reading(ctx, store, (image) => {
    const deadline = size === Infinity ? Infinity : readingDeadline(ctx);
    const page = async ({ manifest, inventory, rows }: ManifestWithRows): Promise<Manifest & { next?: number }> => {
      const due = rows.slice(offset, offset + size);
      const {
        count,
        damaged: [broken],
      } = await readUntil(ctx, image.site, inventory, due, deadline);
      if (broken !== undefined) {
        const { blob, key } = inventory.locate(broken);
        throw damaged(blob ?? key, "is missing or does not match its digest");
      }
      const end = offset + (count < due.length ? count : size);
      const { objects, ...named } = manifest;
      return { ...named, objects: objects.slice(offset, end), ...(end < objects.length && { next: end }) };
    };
    return pageOfListing(image, {
      name: "manifest",
      isFirstPage: offset === 0,
      whole: () => manifestWithRows(image),
      page,
    });
  });
}
