import { expect } from "vitest";
import { check } from "../../../lib/features/health/check.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { DEFAULT_TUNING, type Tuning } from "../../../lib/kernel/ports/context.ts";
import { allObjects, openBase } from "../../../lib/storage/base/base-objects.ts";
import { evictWhere } from "../../../lib/storage/catalog/cache.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import type { Bucket } from "../../../lib/storage/layout.ts";
import { readMany } from "../../../lib/store/reads/read.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";
import type { MemoryObjectStore } from "../../support/memory-object-store.ts";

/** No store is read whole, and a hundred saves make trees with several levels. */
export const LARGE = {
  ...DEFAULT_TUNING,
  wholeReadBytes: 0,
  smallPackBytes: 2048,
  inlineBytes: 512,
  catalogBlockRows: 8,
  longTail: Infinity,
};

export const personOf = (person: number): string => `person-${person}@example.org`;

/** What has been asked of a bucket. A listing touches all that it gives. */
export interface Traffic {
  readonly touched: Set<string>;
  /** By key, the size of each object that was put or copied. */
  readonly written: Map<string, number>;
  requests: number;
}

/** Passes each call on to the bucket, and notes it in the traffic that `current` gives. */
function meter(bucket: MemoryObjectStore, current: () => Traffic): void {
  const watch = (method: string, keysOf: (args, result) => string[], { writes = false } = {}) => {
    const real = bucket[method].bind(bucket);
    bucket[method] = async (...args) => {
      const result = await real(...args);
      const traffic = current();
      traffic.requests++;
      for (const key of keysOf(args, result)) {
        traffic.touched.add(key);
        if (writes) traffic.written.set(key, bucket.objects.get(key)?.length ?? 0);
      }
      return result;
    };
  };
  // The other ways of reading go through `get`.
  watch("get", ([key]) => [key]);
  for (const method of ["put", "putStream"]) watch(method, ([key]) => [key], { writes: true });
  watch("copy", ([, , key]) => [key], { writes: true });
  watch("list", (_, listed) => listed.map(({ key }) => key));
  watch("folders", ([prefix], names) => names.map((name) => prefix + name));
  watch("erase", ([keys]) => keys);
  watch("purge", ([prefix]) => bucket.keysBelow(prefix));
}

const noTraffic = () => {
  const none = (): Traffic => ({ touched: new Set(), written: new Map(), requests: 0 });
  return { content: none(), backups: none(), witness: none() };
};

/** The store "s", which behaves as a large one, with a plain list of what it should hold. */
export async function largeStore(tuning: Partial<Tuning> = {}) {
  const world = await installation({ tuning: { ...LARGE, ...tuning } });
  const { ctx, rested } = world;
  let traffic = noTraffic();
  for (const bucket of Object.keys(traffic)) meter(world[bucket], () => traffic[bucket]);
  const saved: { id: string; revision: string; payload: string; person: number; reference }[] = [];
  const erased = new Set<number>();
  const survivors = () => saved.filter(({ person }) => !erased.has(person));
  const complete = async (submitted) => {
    const request = await rested(await submitted);
    expect(request).toMatchObject({ status: "complete" });
    return request;
  };
  const cleanUp = () => complete(requestCleanup(ctx, "s", "operator"));
  const dropCaches = () => evictWhere(ctx, () => true);
  const baseOf = (bucket: Bucket, image) => openBase(ctx, bucket, "s", image);

  /** Saves one note about each of these people. No id or default payload is part of another. */
  async function saveNotes(people: number[], payloadOf = (id: string) => `text of ${id}`.padEnd(100, ".")) {
    const items = people.map((person, index) => {
      const id = `note/${person}/${saved.length + index};`;
      return { id, payload: payloadOf(id.replaceAll("/", " ")), about: [personOf(person)] };
    });
    const references = await saveMany(ctx, "s", items);
    const notes = references.map((reference, index) => ({
      id: reference.id,
      revision: reference.revision,
      payload: items[index].payload,
      person: people[index],
      reference,
    }));
    saved.push(...notes);
    return notes;
  }

  return {
    ...world,
    saved,
    survivors,
    saveNotes,
    cleanUp,
    dropCaches,
    runs: async () => (await baseOf("content", (await enter(ctx, "s")).image)).descriptor.runs,
    backUp: () => complete(submitRequest(ctx, "s", { kind: "backup", by: "operator" })),
    /** Everyone saves a note in each round, and a cleanup follows it. */
    async age(people: number, rounds: number) {
      for (let round = 0; round < rounds; round++) {
        await saveNotes([...Array(people).keys()]);
        await cleanUp();
      }
    },
    async erase(person: number) {
      const request = await world.forget("s", { subject: personOf(person) }, "cascade");
      if (request.status === "complete") erased.add(person);
      return request;
    },
    /** Restores a managed backup, by its place among those that are kept. */
    async restore(place = -1) {
      const { image, generation } = (await enter(ctx, "s")).backups.at(place);
      const source = { kind: "backup", name: image.name, generation, salvage: false } as const;
      return complete(submitRequest(ctx, "s", { kind: "restore", by: "operator", source }));
    },
    /** The traffic of an action that starts with empty caches. */
    async measure(action: () => Promise<unknown>) {
      dropCaches();
      const measured = noTraffic();
      traffic = measured;
      await action();
      traffic = noTraffic();
      return measured;
    },
    /** Every survivor reads as it was saved, nothing forgotten does, and a deep check finds no damage. */
    async expectWhole() {
      const references = saved.map(({ reference }) => reference);
      const read = await readMany({ ...ctx }, "s", references, { rebind: true, forgotten: "skip" });
      expect(read.map(({ bytes }) => bytes.toString())).toEqual(survivors().map(({ payload }) => payload));
      expect(await check(ctx, "s", { deep: true })).toMatchObject({ damaged: 0, lost: 0 });
    },
    /** Each pool holds just the objects that its images use. */
    async expectNoStrays() {
      const { image, backups } = await enter(ctx, "s");
      const kept = { content: [image], backups: backups.map((backup) => backup.image) };
      for (const bucket of ["content", "backups"] as const) {
        const used = await Promise.all(kept[bucket].map(async (each) => allObjects(ctx, await baseOf(bucket, each))));
        expect(world[bucket].keysBelow("packs/")).toEqual([...new Set(used.flat().map(({ key }) => key))].sort());
      }
    },
  };
}
