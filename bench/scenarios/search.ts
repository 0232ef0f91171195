import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { collect } from "../../lib/client/calls/pages.ts";
import type { SearchQuery, StoreClient } from "../../lib/index.ts";
import { at, runsOf } from "../../lib/kernel/common/collections.ts";
import { noise } from "../noise.ts";
import type { Options } from "../options.ts";
import { duration, heading, note, verdict } from "../report.ts";
import { median, medianSeconds, type Rig, STORE, warm, withClient } from "../rig.ts";
import { address, PER_PERSON, upTo } from "./features/samples.ts";

const PAYLOAD_BYTES = 4096;
const LIST = 5000;
const COPIES = 20;
const RUNS = 3;
const NAME = "Анна Примерова";
const ALIAS = "alias-of-the-second";

const wordsOf = (letters: string): string[] =>
  upTo(20_000).map((word) => {
    const bytes = noise(`word/${word}`, 11);
    return Array.from(bytes.subarray(0, 2 + (at(bytes, 10) % 8)), (byte) => letters[byte % letters.length]).join("");
  });

/** Chat messages as JSON, with quotes and line breaks escaped. A few words are common and most are rare. */
function chat(letters: string): (index: number) => Buffer {
  const words = wordsOf(letters);
  return (index) => {
    const draws = noise(`chat/${index}`, 1600);
    const wordAt = (place: number): string =>
      at(words, Math.floor(words.length ** (draws.readUInt16LE(2 * place) / 2 ** 16)));
    const lines = runsOf(upTo(800).map(wordAt), 20).map((line) => `${line.join(" ")}.`);
    const text = Buffer.from(lines.join("\n")).toString("utf8", 0, PAYLOAD_BYTES - 100);
    return Buffer.from(JSON.stringify({ role: "user", content: `"${text}"` }));
  };
}

const PAYLOADS: Record<string, () => (index: number) => Buffer> = {
  "JSON in Latin letters": () => chat("abcdefghijklmnopqrstuvwxyz"),
  "JSON in Cyrillic": () => chat("абвгдежзиклмнопрстуфхцчшэюя"),
  binary: () => (index) => noise(`binary/${index}`, PAYLOAD_BYTES),
};

async function fill(store: StoreClient, revisions: number, payloadOf: (index: number) => Buffer): Promise<void> {
  for (const batch of runsOf(upTo(revisions), 500)) {
    const about = (index: number): string[] => [address(Math.floor(index / PER_PERSON))];
    await store.saveMany(
      batch.map((index) => ({ id: `note/${index}`, content: payloadOf(index), about: about(index) })),
    );
  }
  const pasted = `To ${encodeURIComponent(address(0).toUpperCase())}, ${NAME.toUpperCase()} and ${ALIAS}`;
  await store.saveMany(upTo(COPIES).map((copy) => ({ id: `copy/${copy}`, content: pasted })));
  await store.alias(address(1), [ALIAS]);
  await store.cleanup();
}

interface Cost {
  readonly seconds: number;
  /** Of all threads. Unlike the time that passes, it hardly depends on what else the machine is doing. */
  readonly processorSeconds: number;
}

async function costOf(work: () => Promise<unknown>): Promise<Cost> {
  const used: number[] = [];
  const seconds = await medianSeconds(RUNS, async () => {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    used.push((user + system) / 1e6);
  });
  return { seconds, processorSeconds: median(used) };
}

/** The least that any reader does, with no catalog and no records: it reads each stored file, and may hash it. */
function costOfReading(folder: string, hashes: boolean): Promise<Cost> {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return costOf(async () => {
    for (const { parentPath, name } of files) {
      const bytes = readFileSync(join(parentPath, name));
      if (hashes) createHash("sha256").update(bytes).digest();
    }
  });
}

/** What a program would do without a search, before it looked at a single byte. */
async function readThroughClient(store: StoreClient): Promise<void> {
  for (const page of runsOf(await collect(store.list()), 1000)) await store.readMany(page);
}

const inWords = ({ seconds, processorSeconds }: Cost): string =>
  `${duration(processorSeconds)} of processor time, in ${duration(seconds)}`;

const QUERIES: Record<string, SearchQuery> = {
  "One person": { subjects: [address(0)] },
  [`${LIST} people`]: {
    subjects: upTo(LIST + 1)
      .filter((person) => person !== 1)
      .map(address),
  },
  "A name in Cyrillic": { texts: [NAME] },
  "An alias known by its hash": { subjects: [address(1)] },
};

async function measure(store: StoreClient, folder: string): Promise<void> {
  const baselines = {
    "reading through the client": await costOf(() => readThroughClient(store)),
    "reading and hashing the files": await costOfReading(folder, true),
  };
  for (const [name, cost] of Object.entries(baselines)) note(`Just ${name}`, inWords(cost));
  note("Just reading the files", inWords(await costOfReading(folder, false)));
  note("A deep check", inWords(await costOf(() => store.check({ deep: true }))));
  for (const [name, query] of Object.entries(QUERIES)) {
    const cost = await costOf(async () => {
      const { hits } = await store.find(query);
      if (hits.length !== COPIES) throw new Error(`It found ${hits.length} of ${COPIES} copies.`);
    });
    for (const [baseline, { processorSeconds }] of Object.entries(baselines)) {
      verdict(
        `${name}, against ${baseline}`,
        cost.processorSeconds / processorSeconds,
        "×",
        { atMost: 2 },
        inWords(cost),
      );
    }
  }
}

export async function search(rig: Rig, { revisions }: Options): Promise<void> {
  for (const [label, payloads] of Object.entries(PAYLOADS)) {
    heading(`A search of ${revisions} revisions of 4 KiB, ${label}, in a folder`);
    const home = rig.home("folder");
    await withClient(home, (client) => fill(client.store(STORE), revisions, payloads()));
    await warm(home.dir);
    await withClient(home, (client) => measure(client.store(STORE), rig.contentOf(home)));
    rig.discard(home);
  }
}
