import { join } from "node:path";
import { at } from "../../../lib/kernel/common/collections.ts";
import { copyHome } from "../../buckets.ts";
import { type Options, PARTS, type Part } from "../../options.ts";
import { duration, heading, note, speedUp, verdict } from "../../report.ts";
import { Restic } from "../../restic.ts";
import { type Backend, median, type Rig, usingBuild, warm } from "../../rig.ts";
import { agedStores, type Growth, releasedStore, resticRepositories } from "./inputs.ts";
import { Life, type Variant } from "./life.ts";
import { ONE_PERSON, onePerson, otherConditions, type Stop, timeWholeStore, wholeStore, withBackups } from "./parts.ts";
import { TrialStore } from "./trial-store.ts";

const MEASURES: Record<Exclude<Part, "restic">, (stop: Stop) => Promise<void>> = {
  person: onePerson,
  conditions: otherConditions,
  whole: wholeStore,
  backups: withBackups,
};

export const USUAL: Variant = {
  name: "aged",
  ids: "prefixed",
  payloadBytes: 4096,
  perPerson: [40, 50],
  savesPerBatch: 250,
};
const RANDOM_IDS: Variant = { ...USUAL, name: "random-ids", ids: "random" };
const LARGE_FILES: Variant = {
  ...USUAL,
  name: "files",
  payloadBytes: 4 * 2 ** 20,
  perPerson: [4, 5],
  savesPerBatch: 1,
};

/** How many times as fast as restic a Forget should be, by size. */
const RESTIC_TARGETS = new Map([
  [100_000, 15],
  [1_000_000, 100],
]);
/** Above this size restic is slow enough that one erasure must do. */
const RESTIC_REPEATS_UP_TO = 100_000;

function reportGrowth({ cleanups, cleanupBytes, longestTail }: Growth, savedBytes: number): void {
  if (cleanups === 0) return;
  verdict(
    "Bytes that cleanups wrote, per byte saved",
    cleanupBytes / savedBytes,
    "×",
    { atMost: 15 },
    `${cleanups} cleanups`,
  );
  verdict("Longest tail", longestTail, "", { atMost: 5000 }, "objects");
}

async function compareWithRestic(
  rig: Rig,
  life: Life,
  stage: number,
  backend: Backend,
  ours: number | undefined,
): Promise<void> {
  const size = at(life.sizes, stage);
  const restic = await Restic.copyOf(rig, backend, join(await resticRepositories(rig, life), String(size)));
  const times: number[] = [];
  for (const person of life.longLived(stage).slice(0, size > RESTIC_REPEATS_UP_TO ? 1 : 3)) {
    times.push(await restic.forget(life.prefix(person), life.savesOf(person).length));
  }
  restic.discard();
  const target = RESTIC_TARGETS.get(size);
  if (ours && target) speedUp(ONE_PERSON, ours, median(times), target);
  else note("One person, by restic", duration(median(times)));
}

async function timeInRelease(
  rig: Rig,
  life: Life,
  stage: number,
  backend: Backend,
  build: string,
): Promise<Map<string, number>> {
  const { dir, facts: growth } = await releasedStore(rig, life, stage, build);
  const home = usingBuild(await copyHome(rig, join(dir, "home"), rig.home(backend)), build);
  await warm(rig.contentOf(home));
  const store = new TrialStore(rig, home, life, stage);
  const times = await timeWholeStore({ store, growth, backend });
  await store.assertExact();
  rig.discard(home);
  return times;
}

async function measure(rig: Rig, options: Options, life: Life, offered: readonly Part[]): Promise<void> {
  const { against } = options;
  const parts = offered.filter((part) => options.parts.includes(part));
  const { dir, facts } = await agedStores(rig, life);
  if (parts.includes("restic")) await resticRepositories(rig, life);
  for (const backend of options.prepareOnly ? [] : options.backends) {
    let timesBefore: Stop["timesBefore"];
    for (const [stage, size] of life.sizes.filter((each) => each <= options.upTo).entries()) {
      heading(`${life.variant.name}: ${size} revisions, ${backend}`);
      const [growth, times] = [at(facts, stage), new Map<string, number>()];
      if (backend === options.backends[0]) reportGrowth(growth, size * life.variant.payloadBytes);
      const home = await copyHome(rig, join(dir, String(size)), rig.home(backend));
      await warm(rig.contentOf(home));
      const store = new TrialStore(rig, home, life, stage);
      const timeRelease = against === undefined ? undefined : () => timeInRelease(rig, life, stage, backend, against);
      const stop: Stop = { store, backend, variant: life.variant, size, growth, times, timesBefore, timeRelease };
      for (const part of parts) if (part !== "restic") await MEASURES[part](stop);
      await store.assertExact();
      rig.discard(home);
      if (parts.includes("restic")) await compareWithRestic(rig, life, stage, backend, times.get(ONE_PERSON));
      timesBefore = times;
    }
  }
}

export const aged = (rig: Rig, options: Options): Promise<void> =>
  measure(rig, options, new Life(USUAL, options.sizes, options.seed), PARTS);

export const randomIds = (rig: Rig, options: Options): Promise<void> =>
  measure(rig, options, new Life(RANDOM_IDS, options.sizes, options.seed), ["person"]);

export const largeFiles = (rig: Rig, options: Options): Promise<void> =>
  measure(rig, options, new Life(LARGE_FILES, options.files, options.seed), ["person", "backups"]);
