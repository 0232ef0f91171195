import pMap from "p-map";
import { failed } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import { type Located, unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import { readDocuments } from "../../storage/catalog/records.ts";
import { KNOWN_LOSS_REMEDY } from "../../storage/catalog/stubs.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { tombstonesOf } from "../../storage/journal/tombstones.ts";
import { lookAround } from "../access/kept-inventory.ts";
import type { Neighbourhood } from "../access/neighbourhood.ts";
import { missing, requireRevisions } from "../access/references.ts";
import { ATTRIBUTION_PREFIX } from "../person-records/attribution-record.ts";
import { isSubjectId, isSubjectRow } from "../person-records/record.ts";

// The people behind a revision are the people's records on which it, or anything that it derives from, depends or to
// which that was attributed. Aliases and merges need no work here: an erasure follows them to those same records.

const CONCURRENCY = 32;

async function dependenciesOf(image: ImageReader, entries: readonly Located[]): Promise<Reference[]> {
  return (await readDocuments(image.ctx, entries, (document) => parseRevision(document).dependencies)).flat();
}

/** Reads the people from the revision's own record and its attributions. Nothing if it derives from other data too. */
async function peopleInRecords(image: ImageReader, entry: Located): Promise<Reference[] | undefined> {
  const { ctx, head, handles, base } = image;
  if (isSubjectId(entry.name)) return [{ id: entry.name, revision: entry.digest }];
  const attributionId = ATTRIBUTION_PREFIX + entry.handle;
  const [needs, attributions, isTombstoned, { isPlain, runs }] = await Promise.all([
    dependenciesOf(image, [entry]),
    image.revisionsOf(attributionId),
    tombstonesOf(ctx, head),
    base.descriptor(),
  ]);
  // The graph can have an attribution that this id does not lead to: one that was imported, lost or forgotten.
  const mayLackAttribution = (!isPlain && runs.length > 0) || isTombstoned(handles("id", attributionId));
  if (mayLackAttribution || !needs.every(({ id }) => isSubjectId(id))) return undefined;
  return [...needs, ...(await dependenciesOf(image, attributions)).filter(({ id }) => isSubjectId(id))];
}

function peopleInGraph(inventory: Inventory, store: string, { name, digest, handle }: Located): Reference[] {
  const rows = new Set(inventory.rowsOf([handle]));
  if (rows.size === 0) throw missing(store, { id: name, revision: digest });
  const people: Reference[] = [];
  for (const row of rows) {
    if (isSubjectRow(inventory, row)) people.push({ id: inventory.name(row), revision: inventory.digest(row) });
    else if (inventory.lost.has(row) || inventory.hasLostEdges(row)) {
      throw failed("lost", `A record behind "${name}" is lost, so nothing says whom it is about.`, {
        next: `Name the people with about. Or: ${KNOWN_LOSS_REMEDY}`,
      });
    } else for (const need of inventory.needs(row)) rows.add(need);
  }
  return people;
}

/** By digest, the people behind each of these revisions. It throws if one is forgotten, deleted or unknown. */
export async function peopleBehind(
  image: ImageReader,
  references: readonly Reference[],
): Promise<Map<string, Reference[]>> {
  const entries = await requireRevisions(image, references);
  const direct = await pMap(entries, (entry) => unlessDamaged(peopleInRecords(image, entry)), {
    concurrency: CONCURRENCY,
  });
  const answer = (orElse: (entry: Located) => Reference[]): Map<string, Reference[]> =>
    new Map(entries.map((entry, index) => [entry.digest, direct[index] ?? orElse(entry)]));
  const distant = entries.filter((_, index) => !direct[index]).map(({ handle }) => handle);
  if (distant.length === 0) return answer(() => []);
  const loadAncestors = async (around: Neighbourhood): Promise<void> => {
    await around.load(distant);
    await around.ascend(around.inventory.rowsOf(distant));
  };
  return lookAround(image, loadAncestors, (inventory) =>
    answer((entry) => peopleInGraph(inventory, image.head.store, entry)),
  );
}
