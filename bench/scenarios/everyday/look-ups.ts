import { writeFileSync } from "node:fs";
import pMap from "p-map";
import { collect } from "../../../lib/client/calls/pages.ts";
import type { StoreClient } from "../../../lib/index.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { duration, note } from "../../report.ts";
import { cli, type Home, medianSeconds, type Rig, run, STORE, seconds } from "../../rig.ts";
import { newMemories } from "./memories.ts";
import { forgetgateSide, type Memory, WRITERS } from "./sides.ts";

const LISTINGS = 200;
const COMMANDS = 9;
const LIMIT = 20;
const BURST_SAVES = 8000;

const personPrefix = ({ id }: Memory): string => id.slice(0, id.indexOf("/") + 1);

/** Each listing is of another person, or starts at another place. */
export async function timeListings(store: StoreClient, present: readonly Memory[]): Promise<void> {
  const queries: Record<string, (memory: Memory) => Parameters<StoreClient["list"]>[0]> = {
    "a person's prefix": (memory) => ({ prefix: personPrefix(memory) }),
    "the same with latest": (memory) => ({ prefix: personPrefix(memory), latest: true }),
    "the same with reverse and limit 1": (memory) => ({ prefix: personPrefix(memory), reverse: true, limit: 1 }),
    [`all, with latest, reverse and limit ${LIMIT}`]: () => ({ latest: true, reverse: true, limit: LIMIT }),
  };
  let asked = 0;
  for (const [label, query] of Object.entries(queries)) {
    const time = await medianSeconds(LISTINGS, async () => {
      const items = await collect(store.list(query(at(present, asked++ % present.length))));
      if (items.length === 0) throw new Error(`A listing of ${label} is empty.`);
    });
    note(`list of ${label}`, duration(time));
  }
}

/** The tail is then about as long as it gets. Call right after a cleanup. */
export async function timeErasureAfterBurst(store: StoreClient): Promise<void> {
  const burst = newMemories("burst", BURST_SAVES);
  await pMap(burst, forgetgateSide(store).save, { concurrency: WRITERS });
  const time = await seconds(() => store.forget({ subject: at(burst, 0).person }, { approve: true }));
  note(`Erasing a person right after ${BURST_SAVES} saves`, duration(time));
}

/** A hold on anything makes each delete plan as a Forget does. */
export async function timeDeletesBesideHold(store: StoreClient): Promise<void> {
  const memories = newMemories("beside-hold", COMMANDS + 1);
  for (const { id, content, person } of memories) await store.save(id, content, { about: [person] });
  await store.hold({ id: at(memories, COMMANDS).id });
  const time = await medianSeconds(COMMANDS, (index) => store.delete(at(memories, index).id));
  note("delete, while a hold keeps something else", duration(time));
}

/** Whole processes, each of which opens the folder. */
export async function timeCommands(rig: Rig, home: Home): Promise<void> {
  const [memories, file] = [newMemories("command", COMMANDS), rig.path()];
  writeFileSync(file, at(memories, 0).content);
  const commands: Record<string, (memory: Memory) => string[]> = {
    save: ({ id, person }) => [id, file, "--about", person],
    get: ({ id }) => [id],
    list: (memory) => ["--prefix", personPrefix(memory), "--latest", "--reverse", "--limit", String(LIMIT)],
    delete: ({ id }) => [id],
  };
  for (const [name, args] of Object.entries(commands)) {
    const time = await medianSeconds(COMMANDS, (index) => cli(home, name, STORE, ...args(at(memories, index))));
    const bare = await medianSeconds(COMMANDS, () => run(process.execPath, ["-e", "0"]));
    note(`forgetgate ${name}`, `${duration(time)}, ${(time / bare).toPrecision(2)}× node -e 0`);
  }
}
