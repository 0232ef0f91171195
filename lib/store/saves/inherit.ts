import pMap from "p-map";
import { type ForgetgateError, invalid } from "../../kernel/errors/errors.ts";
import { dedupeReferences, type Reference } from "../../kernel/graft/reference.ts";
import { parseRevision } from "../../kernel/graft/revision.ts";
import { compareUtf8 } from "../../kernel/graft/text.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import { readDocuments } from "../../storage/catalog/records.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { peopleBehind } from "../people/people-behind.ts";
import { isSubjectId } from "../person-records/record.ts";
import type { MeasuredItem } from "./prepare.ts";

// A save with `peopleFrom` depends on the people behind those revisions, as if `about` had named them. It is worked out
// among the save's checks, so it is done again if a Forget replaces the image before the save is acknowledged.

function aboutNobody(id: string): ForgetgateError {
  return invalid("no_people", `"${id}" would be about nobody, because its inputs are. No erasure could reach it.`, {
    next: "Attribute the inputs to someone, name the people with about, or save it without inheriting.",
  });
}

const withPeople = (item: MeasuredItem, people: readonly Reference[]): MeasuredItem => ({
  ...item,
  dependencies: [...people, ...item.dependencies],
  peopleFrom: undefined,
});

/** The items, with each `peopleFrom` turned into dependencies on people. */
export async function inheritPeople(
  image: ImageReader,
  items: readonly MeasuredItem[],
): Promise<readonly MeasuredItem[]> {
  if (!items.some(({ peopleFrom }) => peopleFrom)) return items;
  const behind = await peopleBehind(image, dedupeReferences(items.flatMap(({ peopleFrom = [] }) => peopleFrom)));
  return items.map((item) => {
    if (!item.peopleFrom) return item;
    const people = dedupeReferences(item.peopleFrom.flatMap(({ revision }) => behind.get(revision) ?? []));
    if (people.length + item.about.length === 0) throw aboutNobody(item.id);
    // In a fixed order, so that a repeated save has the same digest however its people were found.
    return withPeople(
      item,
      people.sort((a, b) => compareUtf8(a.revision, b.revision)),
    );
  });
}

/**
 * The same for a save that is tried again, given the handles that its items had. One that has landed keeps its people,
 * although its inputs may have gone since.
 */
export async function inheritAsBefore(
  image: ImageReader,
  items: readonly MeasuredItem[],
  handles: Readonly<Record<number, Handle>> | undefined,
): Promise<readonly MeasuredItem[]> {
  if (!handles) return items;
  const asLanded = async (item: MeasuredItem, index: number): Promise<MeasuredItem> => {
    const saves = item.peopleFrom ? (await image.historyOf(item.id)).saves : [];
    const landed = saves.find(({ handle }) => handle === handles[index]);
    const [revision] = landed ? await readDocuments(image.ctx, [landed], (document) => parseRevision(document)) : [];
    if (!revision) return item;
    const firstOther = revision.dependencies.findIndex(({ id }) => !isSubjectId(id));
    return withPeople(item, revision.dependencies.slice(0, firstOther < 0 ? undefined : firstOther));
  };
  const known = await pMap(items, async (item, index) => (await unlessDamaged(asLanded(item, index))) ?? item, {
    concurrency: 32,
  });
  return inheritPeople(image, known);
}
