import type { Context } from "../../kernel/ports/context.ts";
import { BaseWindow, type ChainHint } from "../../storage/base/base-window.ts";
import type { Descriptor } from "../../storage/base/descriptor.ts";
import { cachedDescriptor } from "../../storage/base/descriptor.ts";
import { TooMuchToLoad } from "../../storage/base/load-budget.ts";
import { isReadWhole } from "../../storage/base/merge-policy.ts";
import type { PlanReads } from "../../storage/base/plan-reads.ts";
import { damaged } from "../../storage/catalog/entry.ts";
import type { Reach } from "../../storage/catalog/graph.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { handlesFor } from "../../storage/journal/handles.ts";
import type { PeopleChanges } from "../../storage/journal/people.ts";
import { peopleChangesOf } from "../../storage/journal/people.ts";
import { isAttributionRow } from "../person-records/attribution-record.ts";
import { linkPeople } from "../person-records/links.ts";
import { personRows, recordsNamed, rowsOfPeople } from "../person-records/person-rows.ts";
import { isSubjectRow } from "../person-records/record.ts";
import { liveSite, loadExpectedTail } from "./seen-tail.ts";

/** A walk that has come this far, and has this few rows in front of it, is taken to be on a chain. */
const CHAIN = { steps: 4, width: 16 };

const optionsAt = (step: number, front: readonly number[]): ChainHint => ({
  followsChain: step >= CHAIN.steps && front.length <= CHAIN.width,
});

/**
 * The live image's tail, and the part of its base that a question needs. Its inventory answers as the whole one would,
 * for the rows that have been asked for: a cascade after `descend`, and a closure after `ascend`.
 */
export class Neighbourhood {
  readonly inventory: Inventory;
  readonly window: BaseWindow;
  readonly #descended = new Set<number>();
  readonly #ascended = new Set<number>();

  constructor(window: BaseWindow) {
    this.window = window;
    this.inventory = window.inventory;
  }

  /** The rows with these handles, and those of the people with whom they were merged. */
  async load(handles: readonly Handle[], names: readonly Handle[] = []): Promise<void> {
    const { merges } = this.inventory.people;
    const named = names.flatMap((name) => merges.recordsNamed(name));
    await Promise.all([this.window.loadHandles(merges.widen([...handles, ...named])), this.window.loadNames(names)]);
    await this.link();
  }

  /** What `personRows` reads for these identifiers, and `rowsOfPeople` for these records. It loads none of their data. */
  async loadPeople(names: readonly Handle[], records: readonly Handle[] = []): Promise<void> {
    const { inventory } = this;
    await this.load(records, names);
    for (;;) {
      const people = rowsOfPeople(inventory, [...records, ...recordsNamed(inventory, names)]);
      if (!people.some((row) => inventory.unloaded.has(row))) return;
      await this.#fill(people);
      await this.link();
    }
  }

  /** The people for whom these identifiers or records stand now, and all that depends on them. */
  async loadDataAbout(names: readonly Handle[], records: readonly Handle[] = []): Promise<Reach> {
    await this.loadPeople(names, records);
    return this.descend(() => [...personRows(this.inventory, names), ...rowsOfPeople(this.inventory, records)]);
  }

  /** All that depends on the seeds, at any distance. They are asked for again after each step, since a load can add some. */
  async descend(seeds: () => Iterable<number>): Promise<Reach> {
    const { inventory, window } = this;
    for (let step = 0; ; step++) {
      const reach = inventory.cascade(seeds());
      const rows = [...reach.keys()].filter((row) => !this.#descended.has(row));
      if (rows.length === 0) return reach;
      const streams = rows.filter((row) => inventory.kind(row) === "decision").map((row) => inventory.nameHandle(row));
      for (const row of rows) if (!inventory.unloaded.has(row)) this.#descended.add(row);
      await Promise.all([
        this.#fill(rows),
        window.loadDependents(rows, optionsAt(step, rows)),
        window.loadNames(streams),
      ]);
      await this.link();
    }
  }

  /** All that these rows depend on, at any distance, the people to whom any of it was attributed included. */
  async ascend(start: readonly number[]): Promise<void> {
    const { inventory, window } = this;
    for (let step = 0; ; step++) {
      const rows = [...inventory.closure(start)].filter((row) => !this.#ascended.has(row));
      if (rows.length === 0) return;
      for (const row of rows) this.#ascended.add(row);
      await this.#fill(rows, optionsAt(step, rows));
      // A person's links say what else is attributed to them, which can be any amount.
      const data = rows.filter((row) => !isSubjectRow(inventory, row));
      await window.loadDependents(data, { onlyLinks: true });
      await this.link();
    }
  }

  /** Adds the edges of merges and attributions. Those need every member of a group, and both ends of a link, loaded. */
  async link(people: PeopleChanges = this.inventory.people): Promise<void> {
    const { inventory, window } = this;
    for (let loaded = -1; loaded < inventory.length - inventory.unloaded.size; ) {
      loaded = inventory.length - inventory.unloaded.size;
      const records = people.merges.changes > 0 ? inventory.rowsWhere((row) => isSubjectRow(inventory, row)) : [];
      const members = people.merges.membersWith(records.map((row) => inventory.handle(row)));
      const ends = inventory
        .rowsWhere((row) => isAttributionRow(inventory, row))
        .flatMap((row) => inventory.needs(row));
      await Promise.all([window.loadHandles(members.map(({ record }) => record)), this.#fill(ends)]);
    }
    linkPeople(inventory, people);
  }

  /** Puts the real rows in place of any of these that are only handles. */
  async #fill(rows: readonly number[], options?: ChainHint): Promise<void> {
    const { inventory } = this;
    const unloaded = rows.filter((row) => inventory.unloaded.has(row));
    await this.window.loadHandles(
      unloaded.map((row) => inventory.handle(row)),
      options,
    );
    if (unloaded.some((row) => inventory.unloaded.has(row)))
      throw damaged("(a prerequisite that is absent)", "is missing");
  }
}

/** What `loadAround` does besides loading the tail. */
export interface Around<T> {
  readonly reads?: PlanReads | undefined;
  /** The first of the runs that are loaded whole. */
  firstWholeRun?(descriptor: Descriptor): Promise<number>;
  /** Loads what the question needs. Its answer is passed on, and `undefined` asks for the whole inventory after all. */
  load(around: Neighbourhood): Promise<T | undefined>;
}

/**
 * Loads part of the live image. It gives nothing if the whole inventory is needed instead: the store is small, the
 * question reaches much of it, or something is lost that only the whole can account for. Damage is thrown.
 */
export async function loadAround<T>(
  ctx: Context,
  head: JournalEntry,
  { reads, firstWholeRun, load }: Around<T>,
): Promise<T | undefined> {
  if (isReadWhole(ctx, head)) return undefined;
  const site = liveSite(ctx, head);
  const [descriptor, handles, people] = await Promise.all([
    cachedDescriptor(ctx, site, head.image.descriptor),
    handlesFor(ctx, head.store),
    peopleChangesOf(ctx, head),
  ]);
  const firstRun = (await firstWholeRun?.(descriptor)) ?? descriptor.runs.length;
  if (!descriptor.isPlain || firstRun === 0) return undefined;
  const window = new BaseWindow(ctx, handles, site, descriptor, reads);
  const around = new Neighbourhood(window);
  try {
    await window.loadRunsFrom(firstRun);
    await loadExpectedTail(ctx, head, window.inventory, window);
    if (window.inventory.lost.size > 0) return undefined;
    await around.link(people);
    return await load(around);
  } catch (error) {
    if (error instanceof TooMuchToLoad) return undefined;
    throw error;
  }
}
