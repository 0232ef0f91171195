import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { connect, type StoreClient } from "../../../lib/index.ts";
import type { JournalEntry } from "../../../lib/storage/journal/entry.ts";

export const FORGET = ["forget", "s", "--id", "CANARY/person", "--yes"];

const SURVIVORS = new Map([
  ...Array.from({ length: 60 }, (_, index): [string, string] => [`kept/${index}`, `${index}`.padEnd(8000, ".")]),
  ["kept/large", "large".padEnd(1_200_000, ".")],
]);

export async function withStore<T>(home: string, use: (store: StoreClient) => Promise<T>): Promise<T> {
  const client = await connect(home);
  try {
    return await use(client.store("s"));
  } finally {
    await client.close();
  }
}

/** Store "s": the survivors and a person's data, part packed and part loose, with a managed backup. */
export function fillFolder(home: string): Promise<void> {
  return withStore(home, async (store) => {
    const items = [...SURVIVORS].map(([id, content]) => ({ id, content }));
    const dependencies = [await store.save("CANARY/person", "CANARY")];
    await store.saveMany(items.slice(0, 50));
    await store.cleanup();
    for (const { id, content } of items.slice(50)) await store.save(id, content);
    await store.save("CANARY/report", "CANARY".padEnd(1_100_000, "."), { dependencies });
    await store.backup();
  });
}

export async function expectSurvivors(store: StoreClient): Promise<void> {
  const found = new Map<string, string>();
  for await (const reference of store.list({ prefix: "kept/" })) {
    found.set(reference.id, Buffer.from((await store.read(reference, { rebind: true })).bytes).toString());
  }
  expect([...SURVIVORS].filter(([id, text]) => found.get(id) !== text).map(([id]) => id)).toEqual([]);
}

/** Every file that holds the canary, temporary files and the tables' own files included. */
export function filesWithCanary(home: string): string[] {
  return readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => path.includes("CANARY") || readFileSync(path).includes("CANARY"));
}

/** Read from the witness's files, because opening the folder would resume its requests. */
export function entriesOf(home: string): JournalEntry[] {
  const folder = join(home, "witness/journal/s");
  const names = readdirSync(folder).filter((name) => /^\d+$/.test(name));
  return names.sort().map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}
