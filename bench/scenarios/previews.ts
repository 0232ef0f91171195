import { cpSync } from "node:fs";
import type { Reference, StoreClient } from "../../lib/index.ts";
import { at, runsOf } from "../../lib/kernel/common/collections.ts";
import type { PreviewMeasurement, PreviewTask } from "../previews-process.ts";
import { duration, heading, note, slowDown, verdict } from "../report.ts";
import { type Home, inOwnProcess, type Rig, STORE, withClient } from "../rig.ts";
import { address, PER_PERSON, upTo } from "./features/samples.ts";

const PEOPLE = 5000;
const REVISIONS = 50_000;
const AT_ONCE = 64;

/** Payloads that keep 50,000 revisions below the size up to which a store is loaded whole, and that take them above it. */
const STORES = [
  { label: "loaded whole", payloadBytes: 100 },
  { label: "loaded in part", payloadBytes: 1500 },
];

type Item = Parameters<StoreClient["saveMany"]>[0][number];

async function saveAll(store: StoreClient, count: number, itemOf: (index: number) => Item): Promise<Reference[]> {
  const saved: Reference[] = [];
  for (const batch of runsOf(upTo(count), 1000)) saved.push(...(await store.saveMany(batch.map(itemOf))));
  return saved;
}

async function measure(rig: Rig, home: Home, task: PreviewTask, leastRevisions: number): Promise<PreviewMeasurement> {
  const measurement = await inOwnProcess<PreviewMeasurement>(rig, "previews-process", home, task);
  if (measurement.revisions < leastRevisions) throw new Error(`Only ${measurement.revisions} revisions were reached.`);
  return measurement;
}

function copyOf(rig: Rig, { dir }: Home): Home {
  const copy = rig.home("folder");
  cpSync(dir, copy.dir, { recursive: true });
  return copy;
}

/** Everyone's note feeds one model. Each output derives from the model and from one note, so no two are reached alike. */
async function sharedDescendants(rig: Rig): Promise<void> {
  heading(`${PEOPLE} people who share ${REVISIONS} descendants, in a folder`);
  const home = rig.home("folder");
  const notes = await withClient(home, async (client) => {
    const store = client.store(STORE);
    const notes = await saveAll(store, PEOPLE, (n) => ({ id: `note/${n}`, content: `Note ${n}`, about: [address(n)] }));
    const shards = await store.saveMany(
      runsOf(notes, 100).map((dependencies, n) => ({ id: `shard/${n}`, content: `Shard ${n}`, dependencies })),
    );
    const model = await store.save("model", "Model", { dependencies: shards });
    await saveAll(store, REVISIONS, (n) => ({
      id: `output/${n}`,
      content: `Output ${n}`,
      dependencies: [model, at(notes, n % PEOPLE)],
    }));
    await store.cleanup();
    return notes;
  });
  const choices = [{ subjects: upTo(PEOPLE).map(address) }, { ids: notes.map(({ id }) => id) }] as const;
  for (const [label, erases] of [
    ["Preview", false],
    ["Request to receipt", true],
  ] as const) {
    const byPeople = await measure(rig, copyOf(rig, home), { roots: [choices[0]], erases }, REVISIONS);
    const byIds = await measure(rig, copyOf(rig, home), { roots: [choices[1]], erases }, REVISIONS);
    slowDown(`${label}, by people against by ids`, byPeople.seconds, byIds.seconds, 3);
    note(
      "  Longest stall of the process",
      `${duration(byPeople.longestStall)} against ${duration(byIds.longestStall)}`,
    );
  }
}

async function manyAtOnce(rig: Rig): Promise<void> {
  heading(`${AT_ONCE} previews at once, each of one person among ${REVISIONS} revisions, in a folder`);
  for (const { label, payloadBytes } of STORES) {
    const home = rig.home("folder");
    await withClient(home, async (client) => {
      await saveAll(client.store(STORE), REVISIONS, (n) => ({
        id: `note/${n}`,
        content: `Note ${n}`.padEnd(payloadBytes),
        about: [address(n % (REVISIONS / PER_PERSON))],
      }));
      await client.store(STORE).cleanup();
    });
    const roots = upTo(AT_ONCE).map((person) => ({ subject: address(person) }));
    const { peakMiB, seconds } = await measure(rig, home, { roots }, PER_PERSON);
    verdict(
      `Peak memory, in a store that is ${label}`,
      peakMiB,
      " MiB",
      { atMost: 256 },
      `all in ${duration(seconds)}`,
    );
  }
}

export async function previews(rig: Rig): Promise<void> {
  await sharedDescendants(rig);
  await manyAtOnce(rig);
}
