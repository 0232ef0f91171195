import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { sum } from "../../lib/kernel/common/collections.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import type { Options } from "../options.ts";
import { duration, heading, verdict } from "../report.ts";
import { cli, folderHome, type Home, type Rig, STORE, seconds, warm, withClient } from "../rig.ts";
import { CLIENTS } from "./features/interfaces.ts";

const IDENTIFIERS = 1_000_000;
const TARGET_SECONDS = 10;
const PROCESS_TIMES = "/proc/self/stat";
const TICKS_PER_SECOND = 100;
const ERASURES = 2000;
/** The distance in the list between two people who are erased. */
const STRIDE = 47;

type Spelling = (person: number) => string;

/** As an application would keep them. All but the ids and UUIDs need their spelling put right. */
const KINDS: Record<string, Spelling> = {
  ids: (person) => `user-${person}`,
  addresses: (person) => `User.${person}@example.com`,
  UUIDs: (person) => sha256(String(person)).replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5"),
  "phone numbers": (person) => `${["+1 415", "+44 207", "+49 30", "+91 981"][person % 4]} ${2_000_000 + person}`,
};

/** Each erasure is a request and a generation of its own, and names one person of each kind. */
async function erasePeople(dir: string): Promise<{ marks: string[] }> {
  return withClient(folderHome(dir), async (client) => {
    const store = client.store(STORE);
    await store.save("note", "text");
    const marks = [];
    for (let done = 0; done < ERASURES; done++) {
      if (done === ERASURES - 1 || done === 0) marks.push((await store.recordCopy()).mark);
      const subjects = Object.values(KINDS).map((spell) => spell(done * STRIDE));
      await store.forget({ subjects }, { approve: true });
    }
    return { marks };
  });
}

/** Of this process and its ended children, on Linux. Unlike the clock, it hardly grows on a busy machine. */
function cpuSeconds(): number {
  if (!existsSync(PROCESS_TIMES)) return Number.NaN;
  const fields = readFileSync(PROCESS_TIMES, "utf8").split(") ").at(-1)?.split(" ") ?? [];
  return sum(fields.slice(11, 15), Number) / TICKS_PER_SECOND;
}

async function ask(rig: Rig, home: Home, via: string, list: string[], since: string): Promise<[number, string[]]> {
  let found: string[] = [];
  if (via === "client" || via === "http") {
    return CLIENTS[via](home, async (client) => {
      const time = await seconds(async () => (found = await client.store(STORE).erasedAmong(list, { since })));
      return [time, found];
    });
  }
  const file = rig.path();
  writeFileSync(file, list.join("\n"));
  const command = ["erased", STORE, "--since", since, "--from", file, "--json"];
  return [await seconds(async () => (found = JSON.parse(await cli(home, ...command)))), found];
}

/** Every figure is from a newly opened folder, so it includes reading the erasures. */
export async function erased(rig: Rig, options: Options & { via: readonly string[] }): Promise<void> {
  const { via: vias, prepareOnly } = options;
  const { dir, facts } = await rig.input(`erasures-${ERASURES}`, (made) => erasePeople(`${made}/home`));
  if (prepareOnly) return;
  const home = rig.home("folder");
  cpSync(`${dir}/home`, home.dir, { recursive: true });
  const [first = "", last = ""] = facts.marks;
  const people = Array.from({ length: ERASURES }, (_, done) => done * STRIDE);
  for (const [since, gone] of [[last, people.slice(ERASURES - 1)] as const, [first, people] as const]) {
    heading(
      `erasedAmong on a million identifiers, with ${since === last ? "1 erasure" : `${ERASURES} erasures`} since the mark`,
    );
    for (const [kind, spell] of Object.entries(KINDS)) {
      const list = Array.from({ length: IDENTIFIERS }, (_, person) => spell(person));
      for (const via of vias.filter((each) => each !== "console")) {
        await warm(home.dir);
        const before = cpuSeconds();
        const [time, found] = await ask(rig, home, via, list, since);
        if (!isDeepStrictEqual(found, gone.map(spell))) throw new Error(`${kind} (${via}): the result is wrong.`);
        verdict(
          `${kind} (${via})`,
          time,
          " s",
          { atMost: TARGET_SECONDS },
          `${duration(cpuSeconds() - before)} of CPU`,
        );
      }
    }
  }
}
