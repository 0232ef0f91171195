import { LRUCache } from "lru-cache";
import type { Digest } from "../../kernel/common/digest.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { JournalEntry } from "./entry.ts";
import type { Handle } from "./handles.ts";
import { readLayers } from "./layers.ts";

// Merges and unaliases are in the journal and not in the content, so they hold for every copy of the store.

/** The record of a person or an alias, and the handle of the identifier that it was made for. */
export interface RecordHandles {
  readonly record: Handle;
  readonly name: Handle;
}

export interface MergeChange {
  readonly people: readonly RecordHandles[];
  readonly by: string;
}

export interface UnaliasChange extends RecordHandles {
  /** How many times a Forget had ended the identifier's use by then. */
  readonly endings: number;
  readonly by: string;
}

/** Which people's records stand for one person. */
export class Merges {
  readonly #groups = new Map<Handle, RecordHandles[]>();
  readonly #byName = new Map<Handle, Handle[]>();
  /** Grows with each change. */
  changes = 0;

  add({ people }: MergeChange): void {
    const groups = [...new Set(people.map((person) => this.#groupFor(person)))].sort((a, b) => b.length - a.length);
    const [largest = [], ...others] = groups;
    for (const member of others.flat()) {
      largest.push(member);
      this.#groups.set(member.record, largest);
    }
    this.changes++;
  }

  /** Empty for a record that was never merged. */
  groupOf(record: Handle): readonly RecordHandles[] {
    return this.#groups.get(record) ?? [];
  }

  /** Everyone in the groups of these records, once each. */
  membersWith(records: readonly Handle[]): RecordHandles[] {
    return [...new Set(records.map((record) => this.groupOf(record)))].flat();
  }

  /** These records, and all that were merged with them. */
  widen(records: readonly Handle[]): Handle[] {
    return [...new Set([...records, ...this.membersWith(records).map(({ record }) => record)])];
  }

  /** The merged records that were made for an identifier. */
  recordsNamed(name: Handle): readonly Handle[] {
    return this.#byName.get(name) ?? [];
  }

  areOne(a: Handle, b: Handle): boolean {
    return a === b || (this.#groups.has(a) && this.#groups.get(a) === this.#groups.get(b));
  }

  #groupFor(person: RecordHandles): RecordHandles[] {
    const known = this.#groups.get(person.record);
    if (known) return known;
    const group = [person];
    this.#groups.set(person.record, group);
    this.#byName.set(person.name, [...this.recordsNamed(person.name), person.record]);
    return group;
  }
}

/** The records that no longer stand for their identifier. */
export class Unaliases {
  readonly #records = new Set<Handle>();
  readonly #byName = new Map<Handle, UnaliasChange[]>();

  add(change: UnaliasChange): void {
    this.#records.add(change.record);
    this.#byName.set(change.name, [...this.of(change.name), change]);
  }

  has(record: Handle): boolean {
    return this.#records.has(record);
  }

  /** Oldest first. */
  of(name: Handle): readonly UnaliasChange[] {
    return this.#byName.get(name) ?? [];
  }
}

export interface PeopleChanges {
  readonly merges: Merges;
  readonly unaliases: Unaliases;
}

export const NO_PEOPLE_CHANGES: PeopleChanges = { merges: new Merges(), unaliases: new Unaliases() };

const mergesCache = perContext(() => new LRUCache<string, Merges>({ max: 64 }));
const unaliasesCache = perContext(() => new LRUCache<string, Unaliases>({ max: 64 }));

async function replay<Change, State extends { add(change: Change): void }>(
  ctx: Context,
  store: string,
  pin: Digest,
  cache: LRUCache<string, State>,
  empty: () => State,
): Promise<State> {
  const known = cache.get(`${store}/${pin}`);
  if (known) return known;
  const state = empty();
  for (const change of await readLayers<Change>(ctx, store, pin)) state.add(change);
  cache.set(`${store}/${pin}`, state);
  return state;
}

export async function mergesOf(ctx: Context, { store, merges }: JournalEntry): Promise<Merges> {
  if (merges === undefined) return NO_PEOPLE_CHANGES.merges;
  return replay<MergeChange, Merges>(ctx, store, merges, mergesCache(ctx), () => new Merges());
}

export async function unaliasesOf(ctx: Context, { store, unaliases }: JournalEntry): Promise<Unaliases> {
  if (unaliases === undefined) return NO_PEOPLE_CHANGES.unaliases;
  return replay<UnaliasChange, Unaliases>(ctx, store, unaliases, unaliasesCache(ctx), () => new Unaliases());
}

export async function peopleChangesOf(ctx: Context, head: JournalEntry): Promise<PeopleChanges> {
  const [merges, unaliases] = await Promise.all([mergesOf(ctx, head), unaliasesOf(ctx, head)]);
  return { merges, unaliases };
}

/** Spares a process that merges many people from reading all the earlier merges for each. */
export function rememberMerge(ctx: Context, before: JournalEntry, pin: Digest, change: MergeChange): void {
  const cache = mergesCache(ctx);
  const merges = cache.get(`${before.store}/${before.merges}`);
  if (!merges) return;
  cache.delete(`${before.store}/${before.merges}`);
  merges.add(change);
  cache.set(`${before.store}/${pin}`, merges);
}
