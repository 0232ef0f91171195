import { heldPeople } from "../../forget/planner/held-rows.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import type { Hold } from "../../storage/journal/holds.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { personRows } from "../../store/person-records/person-rows.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";
import type * as schemas from "./schemas.ts";

export type NamedHold = Inferred<typeof schemas.namedHold>;

/** The ids and people on which the holds were placed, and the person with these identifiers. */
async function loadTargets(
  around: Neighbourhood,
  holds: readonly Hold[],
  asked: readonly Handle[] = [],
): Promise<void> {
  const { unaliases } = around.inventory.people;
  const ids = holds.flatMap((hold) => (hold.scope === "id" ? hold.name : []));
  const onPeople = holds.flatMap((hold) => (hold.scope === "subject" ? hold : []));
  const names = [...asked, ...onPeople.flatMap(({ name, people }) => (people ? [] : name))];
  const records = onPeople.flatMap(({ name, people }) => people ?? unaliases.of(name)[0]?.record ?? []);
  await around.load(records, [...ids, ...names]);
  await around.loadPeople(names, records);
}

/** Oldest first. With `subject`, only the holds placed on that person, under any of their identifiers. */
export async function listHolds(ctx: Context, store: string, subject?: string): Promise<NamedHold[]> {
  const holds = await holdsOf(ctx, await enter(ctx, store));
  if (holds.every(({ scope }) => scope === "store")) return subject === undefined ? holds : [];
  return readingAfresh(ctx, store, (image) => {
    const names = subject === undefined ? undefined : namesOf(image.handles, identifierOf(subject));
    return lookAround(
      image,
      (around) => loadTargets(around, holds, names),
      (inventory) => {
        const wanted = names && personRows(inventory, names);
        return holds.flatMap((hold): NamedHold[] => {
          if (hold.scope === "store") return wanted ? [] : [hold];
          const { id, scope, by, at, name } = hold;
          const rows = scope === "subject" ? heldPeople(inventory, hold) : inventory.byName.all(name);
          if (wanted && !rows.some((row) => wanted.includes(row))) return [];
          return [{ id, scope, by, at, target: rows[0] === undefined ? undefined : inventory.name(rows[0]) }];
        });
      },
    );
  });
}
