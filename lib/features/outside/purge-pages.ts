import pMap from "p-map";
import type { PersonEffect } from "../../forget/requests/person-outcome.ts";
import type { AttemptOutcome } from "../../forget/requests/settle.ts";
import { at, groupBy, runsOf } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { HANDLE_BYTES, type Handle, handlesFor } from "../../storage/journal/handles.ts";
import { pinned, pinnedJson } from "../../storage/journal/pins.ts";
import { markAt } from "./marks.ts";
import { KEYS_PER_PAGE, PURGE_FORMAT, type Purge } from "./purge-event.ts";
import type { Removal } from "./removals.ts";

const PAGE_BYTES = KEYS_PER_PAGE * HANDLE_BYTES;
const ONE_KEY = new RegExp(`.{${2 * HANDLE_BYTES}}`, "g");
const HANDLES_PER_PAGE = 3000;
/** An identifier as it was given can be as long as this many handles. */
const HANDLES_PER_IDENTIFIER = 30;

export interface ErasedPerson {
  readonly request: string;
  /** Of all their identifiers. */
  readonly handles: readonly Handle[];
  /** How often the request names them. */
  readonly mentions: number;
}

/** What one removal tells other systems. Its pages are the same whenever, and for whomever, they are made. */
export interface PurgePages {
  readonly pages: number;
  /** Both count from 1. */
  peopleOn(page: number): readonly ErasedPerson[];
  purgeOn(page: number): Purge;
}

function outcomeOf(ctx: Context, { store, outcome }: Removal): Promise<AttemptOutcome> {
  return outcome ? pinnedJson(ctx, store, outcome) : Promise.resolve({});
}

export async function erasedPeople(ctx: Context, removal: Removal): Promise<ErasedPerson[]> {
  const erasedBy = async ([request, { people, announced }]: [string, AttemptOutcome[string]]): Promise<
    ErasedPerson[]
  > => {
    const effects = people && announced ? await pinnedJson<PersonEffect[]>(ctx, removal.store, people) : [];
    const mentions = effects.flatMap(({ announcedAs = [], sameAs }, position) =>
      announcedAs.length > 0 ? { announcedAs, person: sameAs ?? position } : [],
    );
    return Array.from(groupBy(mentions, ({ person }) => person).values(), (same) => ({
      request,
      handles: [...new Set(same.flatMap(({ announcedAs }) => announcedAs))],
      mentions: same.length,
    }));
  };
  return (await pMap(Object.entries(await outcomeOf(ctx, removal)), erasedBy, { concurrency: 16 })).flat();
}

export async function purgePages(ctx: Context, removal: Removal): Promise<PurgePages> {
  const { store, generation } = removal;
  // Requests that share a replacement share its keys.
  const [{ removedKeys } = {}] = Object.values(await outcomeOf(ctx, removal));
  const [keys, erased, handles] = await Promise.all([
    removedKeys ? pinned(ctx, store, removedKeys) : Buffer.alloc(0),
    erasedPeople(ctx, removal),
    handlesFor(ctx, store),
  ]);
  const weight = (person: ErasedPerson): number => person.handles.length + HANDLES_PER_IDENTIFIER * person.mentions;
  const people = runsOf(erased, HANDLES_PER_PAGE, weight);
  const pages = Math.max(Math.ceil(keys.length / PAGE_BYTES), people.length);
  const peopleOn = (page: number): readonly ErasedPerson[] => (page <= people.length ? at(people, page - 1) : []);
  return {
    pages,
    peopleOn,
    purgeOn: (page) => ({
      format: PURGE_FORMAT,
      store,
      generation,
      at: removal.at,
      mark: markAt(handles, removal),
      page,
      pages,
      keys: keys.toString("hex", (page - 1) * PAGE_BYTES, page * PAGE_BYTES).match(ONE_KEY) ?? [],
      people: peopleOn(page).map((person) => ({ handles: person.handles })),
    }),
  };
}
