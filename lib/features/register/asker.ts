import { at } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { mergesOf } from "../../storage/journal/people.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import { resolvePeople } from "../../store/people/standing.ts";
import { personRows } from "../../store/person-records/person-rows.ts";

/** Whose data is asked for. */
export interface Asker {
  /** The handle of the identifier that they gave. */
  readonly identifier: Handle;
  /** The handles of their records: none if nobody is known by it, and several after a merge. */
  readonly people: readonly Handle[];
}

export const isSamePerson = (a: readonly Handle[], b: readonly Handle[]): boolean =>
  a.some((record) => b.includes(record));

/** These people's records, and those of everyone who has been merged with them. */
export async function withMerged(ctx: Context, store: string, records: readonly Handle[]): Promise<Handle[]> {
  if (records.length === 0) return [];
  return (await mergesOf(ctx, await enter(ctx, store))).widen(records);
}

export function findAsker(ctx: Context, store: string, who: string): Promise<Asker> {
  return readingAfresh(ctx, store, async (image) => {
    const standing = at(await resolvePeople(image, [who]), 0);
    const people = standing.status === "present" ? await withMerged(ctx, store, standing.people) : [];
    return { identifier: image.handles("id", standing.id), people };
  });
}

/** Whether an identifier, of which only the handle was kept, stands for anyone now. */
export function isInUse(ctx: Context, store: string, identifier: Handle): Promise<boolean> {
  return readingAfresh(ctx, store, (image) =>
    lookAround(
      image,
      (around) => around.loadPeople([identifier]),
      (inventory) => personRows(inventory, [identifier]).length > 0,
    ),
  );
}
