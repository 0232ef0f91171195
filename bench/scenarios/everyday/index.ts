import { join } from "node:path";
import type { StoreClient } from "../../../lib/index.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { withPostgres } from "../../../scripts/postgres.ts";
import { copyHome } from "../../buckets.ts";
import { draw } from "../../noise.ts";
import type { Options } from "../../options.ts";
import { duration, heading, note, type Target, verdict } from "../../report.ts";
import { type Home, type Rig, STORE, warm } from "../../rig.ts";
import { USUAL } from "../aged/index.ts";
import { agedStores } from "../aged/inputs.ts";
import { Life } from "../aged/life.ts";
import { CLIENTS } from "../features/interfaces.ts";
import { awsRequests } from "./aws-requests.ts";
import { Cleanups, type Comparison, compare, type Work } from "./compare.ts";
import { timeCommands, timeDeletesBesideHold, timeErasureAfterBurst, timeListings } from "./look-ups.ts";
import { newMemories } from "./memories.ts";
import { forgetgateSide, type Memory, type Side, WRITERS, withPostgresSide } from "./sides.ts";

export const EVERYDAY_CHOICES = { on: ["new", "aged", "aws"], work: ["calls", "langgraph"] } as const;

export interface EverydayChoices {
  readonly on: readonly (typeof EVERYDAY_CHOICES.on)[number][];
  readonly work: readonly (typeof EVERYDAY_CHOICES.work)[number][];
  readonly via: readonly string[];
}

/** What is in a store, and in the table beside it, before the calls. */
interface Start {
  readonly rows: number;
  /** Some of it, for two rounds of gets and one of deletes. Without any, the new saves serve. */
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
  { known }: Start,
  calls: number,
): Promise<void> {
  const [ours, cleanups] = [forgetgateSide(store), new Cleanups(store)];
  const both = (call: keyof Side): Record<"ours" | "theirs", Work<Memory>> => ({
    ours: ours[call],
    theirs: theirs[call],
  });
  const [warmUp, saves] = [newMemories("warm", WARM_UP_CALLS), newMemories("lone", calls)];
  for (const call of ["save", "get", "delete"] as const) await compare(warmUp, both(call));
  await cleanups.finish();

  const mixed = shuffled(known.length > 0 ? known : saves);
  const [present, others] = [mixed.slice(0, calls), mixed.slice(calls)];
  reportTimes(via, "save with about against INSERT", await compare(saves, both("save"), { cleanups }), 3);
  if (others.length > 0)
    reportTimes(via, "a process's first gets against SELECT", await compare(others, both("get")), 3);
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
  await timeErasureAfterBurst(store);
  await timeDeletesBesideHold(store);
}

async function agedStart(rig: Rig, { sizes, seed, calls }: Options): Promise<Start> {
  const life = new Life(USUAL, sizes, seed);
  const rows = at(sizes, sizes.length - 1);
  const { dir } = await agedStores(rig, life);
  const saves = life.savesUntil(sizes.length - 1).filter(({ person }) => !life.isLongLived(person));
  const step = Math.max(1, Math.floor(saves.length / (2 * calls)));
  const known = saves
    .filter((_, index) => index % step === 0 && index < step * 2 * calls)
    .map((save) => ({ id: life.id(save), person: life.identifier(save.person), content: life.payload(save) }));
  const home = async (): Promise<Home> => {
    const copy = await copyHome(rig, join(dir, String(rows)), rig.home("folder"));
    await warm(rig.contentOf(copy));
    return copy;
  };
  return { rows, known, home };
}

/** Runs `measure` on a copy of the starting store. */
async function inCopy(rig: Rig, start: Start, what: string, measure: (home: Home) => Promise<void>): Promise<void> {
  heading(`${what}, ${start.rows > 0 ? `among ${start.rows} revisions` : "on a new store"}`);
  const home = await start.home();
  await measure(home);
  rig.discard(home);
}

type Contest = (via: string, store: StoreClient, postgresUrl: string, start: Start, calls: number) => Promise<void>;

/** LangGraph comes last: it turns on Node's tracking of promises, which slows all later work in the process. */
const CONTESTS: Record<EverydayChoices["work"][number], Contest> = {
  calls: (via, store, url, start, calls) =>
    withPostgresSide(url, start, (theirs) => compareCalls(via, store, theirs, start, calls)),
  async langgraph(via, store, url, _start, calls) {
    const { langGraphTurns } = await import("./langgraph-turns.ts");
    for await (const [label, turns] of langGraphTurns(url, store, calls)) reportTimes(via, label, turns, 1.5);
  },
};

/** An application's everyday calls in a local folder, beside PostgreSQL, and what they would take on AWS. */
export async function everyday(rig: Rig, options: Options & EverydayChoices): Promise<void> {
  const starts: Start[] = [];
  if (options.on.includes("new")) starts.push({ rows: 0, known: [], home: async () => rig.home("folder") });
  if (options.on.includes("aged")) starts.push(await agedStart(rig, options));
  const clients = Object.entries(CLIENTS).filter(([via]) => options.via.includes(via));
  for (const work of EVERYDAY_CHOICES.work.filter((each) => options.work.includes(each))) {
    for (const start of starts) {
      for (const [via, open] of clients) {
        await withPostgres(({ url, version }) =>
          inCopy(rig, start, `${work} via ${via} against PostgreSQL ${version}`, (home) =>
            open(home, (client) => CONTESTS[work](via, client.store(STORE), url, start, options.calls)),
          ),
        );
      }
      if (work === "calls" && options.via.includes("cli"))
        await inCopy(rig, start, "Commands", (home) => timeCommands(rig, home));
    }
  }
  if (options.on.includes("aws")) await awsRequests(rig);
}
