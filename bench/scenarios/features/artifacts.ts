import { collect } from "../../../lib/client/calls/pages.ts";
import type { Reference } from "../../../lib/index.ts";
import { at, runsOf } from "../../../lib/kernel/common/collections.ts";
import { STORE } from "../../rig.ts";
import { type Area, type Feature, feature, hasLength, table } from "./area.ts";
import { named, repeat, saveNotes, spread, upTo } from "./samples.ts";

function readingFeatures(notes: readonly Reference[]): Feature[] {
  const some = spread(notes, 1000);
  const one = at(some, 500);
  return [
    feature({
      label: "readMany, all",
      job: 10,
      call: ({ store }) => store.readMany(notes),
      isRight: hasLength(notes.length),
    }),
    feature({
      label: "rebind, all",
      job: 10,
      call: ({ store }) => store.rebind(notes),
      isRight: hasLength(notes.length),
    }),
    feature({
      label: "rebind 1,000",
      job: 1,
      call: ({ store }) => store.rebind(some),
      command: () => ["rebind", STORE, ...some.map(named)],
      isRight: (results) => results.filter(({ status }) => status === "current").length === 1000,
    }),
    feature({
      label: "List all",
      job: 10,
      call: ({ store }) => collect(store.list({ prefix: "note/" })),
      command: () => ["list", STORE, "--prefix", "note/"],
      isRight: hasLength(notes.length),
    }),
    feature({
      label: "List one prefix",
      job: 1,
      call: ({ store }) => collect(store.list({ prefix: `note/${notes.length - 1}` })),
      command: () => ["list", STORE, "--prefix", `note/${notes.length - 1}`],
      isRight: hasLength(1),
      page: ["artifacts", table("Revisions")],
    }),
    feature({
      label: "Lineage of one",
      job: 1,
      call: ({ store }) => store.lineage(one),
      command: () => ["lineage", STORE, one.id],
      isRight: ({ derived }) => derived.count === 0,
    }),
  ];
}

export const packed: Area = {
  of: "packed revisions",
  sizes: [10_000, 100_000],
  async prepare({ store }, size) {
    const notes = await saveNotes(store, size);
    const roots = spread(notes, size / 10);
    await store.cleanup();
    return [
      ...readingFeatures(notes),
      feature({
        label: "Manifest",
        job: 10,
        call: ({ store }) => store.manifest(),
        command: () => ["manifest", STORE],
        isRight: ({ objects }) => objects.length === 2 * size,
      }),
      feature({
        label: "List the unattributed",
        job: 10,
        call: ({ store }) => collect(store.unattributed()),
        command: () => ["people", "unattributed", STORE],
        isRight: hasLength(size),
      }),
      feature({
        label: "Deep check",
        job: 10,
        call: ({ store }) => store.check({ deep: true }),
        command: () => ["check", STORE, "--deep"],
        isRight: ({ intact, read }) => intact && read === size,
      }),
      feature({
        label: "Doctor",
        job: 1,
        call: ({ store }) => store.doctor(),
        command: () => ["doctor", STORE],
        page: ["status", (page) => page.getByText("Object limit")],
      }),
      feature({
        label: "Select a tenth",
        job: 10,
        once: true,
        call: ({ store }) => store.select(roots),
        isRight: ({ artifacts }) => artifacts.length === roots.length,
      }),
    ];
  },
};

export const batches: Area = {
  of: "revisions in batches, not yet packed",
  sizes: [5000, 50_000],
  async prepare({ store }, size) {
    return [
      ...readingFeatures(await saveNotes(store, size)),
      feature({
        label: "saveMany, as many again",
        job: 10,
        once: true,
        call: ({ store }) => saveNotes(store, size, undefined, "more"),
        isRight: hasLength(size),
      }),
    ];
  },
};

export const versions: Area = {
  of: "revisions of one id",
  sizes: [2000, 20_000],
  async prepare({ store }, size) {
    for (const run of runsOf(upTo(size), 1000)) {
      await store.saveMany(run.map((index) => ({ id: "draft", content: `Version ${index}` })));
    }
    await store.cleanup();
    return [
      feature({
        label: "List them",
        job: 10,
        call: ({ store }) => collect(store.list({ id: "draft" })),
        command: () => ["list", STORE, "--id", "draft"],
        isRight: hasLength(size),
      }),
      feature({
        label: "Find the latest",
        job: 1,
        call: ({ store }) => store.latest("draft"),
        command: () => ["latest", STORE, "draft"],
        isRight: (latest) => latest?.id === "draft",
      }),
    ];
  },
};

export const singles: Area = {
  of: "revisions saved singly, not yet packed",
  sizes: [150, 1500],
  async prepare({ store }, size) {
    const notes = await repeat(size, (index) => store.save(`note/${index}`, `Synthetic note ${index}`));
    return [
      feature({
        label: "readMany, all",
        job: 10,
        call: ({ store }) => store.readMany(notes),
        isRight: hasLength(size),
      }),
      feature({
        label: "List all",
        job: 10,
        call: ({ store }) => collect(store.list()),
        command: () => ["list", STORE],
        isRight: hasLength(size),
        page: ["artifacts", table("Revisions")],
      }),
    ];
  },
};
