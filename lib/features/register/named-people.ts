import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinJson, pinnedJson } from "../../storage/journal/pins.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { standingOf } from "../../store/people/standing.ts";
import { isPersonRow, personRows } from "../../store/person-records/person-rows.ts";
import { type Identifier, identifiersOf, namesOf } from "../../store/person-records/spellings.ts";

// The register finds a request by the records of the people whom it named, so that any of their identifiers leads to
// it. Nothing is erased on the strength of this.

/** More are found sooner all together than one by one. */
const FEW_PEOPLE = 64;

function recordsOf(image: ImageReader, people: readonly Identifier[]): Promise<(readonly Handle[])[]> {
  if (people.length <= FEW_PEOPLE) {
    const lookUp = async (person: Identifier): Promise<readonly Handle[]> => {
      const standing = await standingOf(image, person);
      return standing.status === "present" ? standing.people : [];
    };
    return pMap(people, lookUp, { concurrency: 32 });
  }
  const names = people.map((person) => namesOf(image.handles, person));
  return lookAround(
    image,
    (around) => around.loadPeople(names.flat()),
    (inventory) =>
      names.map((spellings) =>
        personRows(inventory, spellings)
          .filter((row) => isPersonRow(inventory, row))
          .map((row) => inventory.handle(row)),
      ),
  );
}

/**
 * Pins the records for which these identifiers stand now. Damage is ignored here, and left for the preview to report.
 */
export async function pinNamedPeople(ctx: Context, store: string, who: readonly string[]): Promise<Digest | undefined> {
  if (who.length === 0) return undefined;
  const records = await readingAfresh(ctx, store, (image) => unlessDamaged(recordsOf(image, identifiersOf(who))));
  return records?.some(({ length }) => length > 0) ? pinJson(ctx, store, records) : undefined;
}

/** The records of each person whom a request named, in order. */
export async function recordsOfNamedPeople(ctx: Context, { store, register }: Request): Promise<(readonly Handle[])[]> {
  if (register?.askers) return [register.askers];
  return register?.named ? pinnedJson<Handle[][]>(ctx, store, register.named) : [];
}
