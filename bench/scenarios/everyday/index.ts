import { join } from "node:path";
import type { StoreClient } from "../../../lib/index.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { copyHome } from "../../buckets.ts";
import { draw } from "../../noise.ts";
import type { Options } from "../../options.ts";
import { type Postgres, withPostgres } from "../../postgres.ts";
import { duration, heading, note, type Target, verdict } from "../../report.ts";
import { type Home, type Rig, STORE, warm } from "../../rig.ts";
import { USUAL } from "../aged/index.ts";
import { agedStores } from "../aged/inputs.ts";
import { Life } from "../aged/life.ts";
import { CLIENTS } from "../features/interfaces.ts";
import { awsRequests } from "./aws-requests.ts";
import { Cleanups, type Comparison, compare, type Work } from "./compare.ts";
import { timeCommands, timeListings } from "./look-ups.ts";
import { newMemories } from "./memories.ts";
import { forgetgateSide, MEMORY_BYTES, type Memory, type Side, WRITERS, withPostgresSide } from "./sides.ts";

export const EVERYDAY_CHOICES = { on: ["new", "aged", "aws"], work: ["calls", "langgraph"] } as const;

export interface EverydayChoices {
  readonly on: readonly (typeof EVERYDAY_CHOICES.on)[number][];
  readonly work: readonly (typeof EVERYDAY_CHOICES.work)[number][];
  readonly via: readonly string[];
}

/** What is in a store, and in the table beside it, before the calls. */
interface Start {
  readonly rows: number;
  /** Some of it, to get and delete. Without any, the new saves serve. */
  readonly known: readonly Memory[];
  home(): Promise<Home>;
}

const WARM_UP_CALLS = 1000;
/** The concurrent writers make this many times as many saves as the lone one. */
const CONCURRENT_FACTOR = 10;

const shuffled = (memories: readonly Memory[]): Memory[] =>
  memories
    .map((memory) => ({ memory, rank: draw(memory.id) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ memory }) => memory);

/** The targets are for the client that opens the folder itself. */
function reporter(via: string): (label: string, ratio: number, target: Target, detail: string) => void {
  return (label, ratio, target, detail) =>
    via === "client"
      ? verdict(label, ratio, "×", target, detail)
      : note(label, `${ratio.toPrecision(3)}×`.padEnd(31) + detail);
}

const withCleanups = ({ cleanups }: Comparison): string => (cleanups > 0 ? `, cleanups: ${cleanups}` : "");

function reportTimes(via: string, label: string, comparison: Comparison, atMost: number): void {
  for (const average of ["median", "mean"] as const) {
    const [own, other] = [comparison.ours[average], comparison.theirs[average]];
    const detail = `${duration(own)} against ${duration(other)}${average === "mean" ? withCleanups(comparison) : ""}`;
    reporter(via)(`${label}, ${average}`, own / other, { atMost }, detail);
  }
}

async function compareCalls(
  via: string,
  store: StoreClient,
  theirs: Side,
  cleanups: Cleanups,
  { known }: Start,
  calls: number,
): Promise<void> {
  const ours = forgetgateSide(store);
  const both = (call: keyof Side): Record<"ours" | "theirs", Work<Memory>> => ({
    ours: ours[call],
    theirs: theirs[call],
  });
  const [warmUp, saves] = [newMemories("warm", WARM_UP_CALLS), newMemories("lone", calls)];
  for (const call of ["save", "get", "delete"] as const) await compare(warmUp, both(call));
  await cleanups.finish();

  const present = shuffled(known.length > 0 ? known : saves);
  reportTimes(via, "save with about against INSERT", await compare(saves, both("save"), { cleanups }), 3);
  reportTimes(via, "get against SELECT", await compare(present, both("get")), 3);
  await timeListings(store, present);
  reportTimes(via, "delete against DELETE", await compare(present, both("delete"), { cleanups }), 3);
  const crowd = await compare(newMemories("crowd", CONCURRENT_FACTOR * calls), both("save"), {
    cleanups,
    writers: WRITERS,
  });
  const [own, other] = [1 / crowd.ours.mean, 1 / crowd.theirs.mean];
  const detail = `${Math.round(own)} against ${Math.round(other)} a second${withCleanups(crowd)}`;
  reporter(via)(`Rate of ${WRITERS} writers against ${WRITERS} connections`, own / other, { atLeast: 0.25 }, detail);
}

async function agedStart(rig: Rig, { sizes, seed, calls }: Options): Promise<Start> {
  const life = new Life(USUAL, sizes, seed);
  const rows = at(sizes, sizes.length - 1);
  const { dir } = await agedStores(rig, life);
  const saves = life.savesUntil(sizes.length - 1).filter(({ person }) => !life.isLongLived(person));
  const step = Math.max(1, Math.floor(saves.length / calls));
  const known = saves
    .filter((_, index) => index % step === 0 && index < step * calls)
    .map((save) => ({ id: life.id(save), person: life.identifier(save.person), content: life.payload(save) }));
  const home = async (): Promise<Home> => {
    const copy = await copyHome(rig, join(dir, String(rows)), rig.home("folder"));
    await warm(rig.contentOf(copy));
    return copy;
  };
  return { rows, known, home };
}

async function besidePostgres(
  rig: Rig,
  { url, version }: Postgres,
  start: Start,
  options: Options & EverydayChoices,
): Promise<void> {
  const { via: vias, work, calls } = options;
  const place = start.rows > 0 ? `among ${start.rows} revisions` : "on a new store";
  const inNewHome = async (title: string, measure: (home: Home) => Promise<void>): Promise<void> => {
    heading(title);
    const home = await start.home();
    await measure(home);
    rig.discard(home);
  };
  for (const [via, open] of Object.entries(CLIENTS).filter(([name]) => vias.includes(name))) {
    const onStore = (what: string, measure: (store: StoreClient, cleanups: Cleanups) => Promise<void>): Promise<void> =>
      inNewHome(`${what} ${place}, via ${via}, against PostgreSQL ${version}`, (home) =>
        open(home, (client) => measure(client.store(STORE), new Cleanups(client.store(STORE)))),
      );
    if (work.includes("calls")) {
      await onStore(`${calls} calls of each kind, with ${MEMORY_BYTES} bytes to a save,`, (store, cleanups) =>
        withPostgresSide(url, start, (theirs) => compareCalls(via, store, theirs, cleanups, start, calls)),
      );
    }
    if (work.includes("langgraph")) {
      await onStore("LangGraph turns", async (store, cleanups) => {
        // LangGraph takes a while to load, and no other scenario needs it.
        const { langGraphTurns } = await import("./langgraph-turns.ts");
        for await (const [label, turns] of langGraphTurns(url, store, cleanups, calls))
          reportTimes(via, label, turns, 1.5);
      });
    }
  }
  if (vias.includes("cli") && work.includes("calls"))
    await inNewHome(`Commands ${place}`, (home) => timeCommands(rig, home));
}

/** An application's everyday calls in a local folder, beside PostgreSQL, and what they would take on AWS. */
export async function everyday(rig: Rig, options: Options & EverydayChoices): Promise<void> {
  const starts: Start[] = [];
  if (options.on.includes("new")) starts.push({ rows: 0, known: [], home: async () => rig.home("folder") });
  if (options.on.includes("aged")) starts.push(await agedStart(rig, options));
  for (const start of starts) await withPostgres((postgres) => besidePostgres(rig, postgres, start, options));
  if (options.on.includes("aws")) await awsRequests(rig);
}
