import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Client } from "../lib/index.ts";
import { gather } from "../lib/kernel/common/gather.ts";
import { MINUTE } from "../lib/kernel/common/time.ts";
import type { Clock } from "../lib/kernel/ports/context.ts";
import { systemClock } from "../lib/kernel/ports/system.ts";

// The part of a data fixture that only mishaps leave: damage, a wrong clock, and requests that met holds.

interface AdjustableClock extends Clock {
  ahead: number;
}

export function adjustableClock(): AdjustableClock {
  const clock = { ...systemClock, ahead: 0, now: (): number => Date.now() + clock.ahead };
  return clock;
}

async function changeStoredText(folder: string, text: string): Promise<void> {
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const bytes = entry.isFile() ? await readFile(path) : undefined;
    if (bytes?.includes(text)) await writeFile(path, bytes.fill("#", bytes.indexOf(text), bytes.indexOf(text) + 1));
  }
}

/** Writes the store "eventful", and a bundle of it beside the data folder. Gives what a test needs to know of them. */
export async function writeEventfulStore(client: Client, dir: string, clock: AdjustableClock): Promise<object> {
  const store = client.store("eventful");
  await store.save("consent", "Yes");
  await store.save("consent", "No", { dependencies: [await store.save("chat", "Withdrawn")] });
  await store.save("case", "Case");
  await store.save("case/file", "Older");
  await store.backup();
  const order = await store.save("order", "Order text");
  const invoice = await store.save("invoice", "Invoice", { dependencies: [order] });
  await store.backupTo(`${dir}-bundle`);
  await changeStoredText(join(dir, "content"), "Order text");
  await store.restore("latest");

  const hold = await store.hold({ id: "case" });
  const held = await store.forget({ ids: ["chat", "case", "case/file"] }, { approve: true });
  await store.cancel(await store.forget({ ids: ["case"] }, { approve: true }));
  await store.save("case/file", "Newer");

  clock.ahead = MINUTE;
  await store.save("skewed", "Earlier");
  clock.ahead = 0;
  await store.save("skewed", "Later");
  for (let count = 1; count <= 14; count++) await store.save("counter", String(count));
  await store.setRetention({ closedAt: Date.now() }, { confirm: true });
  await gather(store.downloadArchive());
  return { held: held.id, hold: hold.id, order, invoice };
}
