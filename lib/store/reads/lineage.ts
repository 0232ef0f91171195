import { at } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { assertWhole } from "../../storage/catalog/inventory.ts";
import { reading } from "../access/access.ts";
import { lookAround } from "../access/kept-inventory.ts";
import type { Neighbourhood } from "../access/neighbourhood.ts";
import { bareReferences, type LooseReference, missing, requireRevisions } from "../access/references.ts";
import { pageSize } from "./list.ts";
import type * as schemas from "./schemas.ts";

type Relatives = Inferred<typeof schemas.relatives>;

export type Lineage = Inferred<typeof schemas.lineage>;

/** The revisions that one was made from, and those made from it, at any distance. It reads no payload. */
export function lineageOf(
  ctx: Context,
  store: string,
  given: LooseReference,
  limit?: number,
  offset = 0,
): Promise<Lineage> {
  const reference = at(bareReferences(store, [given]), 0);
  const size = pageSize(limit);
  return reading(ctx, store, async (image) => {
    await requireRevisions(image, [reference]);
    const handle = image.handles("object", reference.revision);
    const loadRelatives = async (around: Neighbourhood): Promise<void> => {
      await around.load([handle]);
      const rows = around.inventory.rowsOf([handle]);
      await around.descend(() => rows);
      await around.ascend(rows);
    };
    return lookAround(image, loadRelatives, (inventory) => {
      const start = assertWhole(inventory).byHandle.first(handle);
      if (start === undefined) throw missing(store, reference);
      const relatives = (reached: Iterable<number>, isDirect: (row: number) => boolean): Relatives => {
        const rows = [...reached].filter((row) => row !== start && inventory.isShownRevision(row));
        const items = rows
          .slice(offset, offset + size)
          .map((row) => ({ id: inventory.name(row), revision: inventory.digest(row), direct: isDirect(row) }));
        return { count: rows.length, items };
      };
      const needs = new Set(inventory.needs(start));
      const reach = inventory.cascade([start]);
      return {
        sources: relatives(inventory.closure([start]), (row) => needs.has(row)),
        derived: relatives(reach.keys(), (row) => reach.get(row) === start),
      };
    });
  });
}
