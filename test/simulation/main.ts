import { parseArgs } from "node:util";
import { loadSimulation } from "./load.ts";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "2000" },
    from: { type: "string", default: "1" },
    seed: { type: "string" },
    shrink: { type: "boolean" },
  },
});

function wholeNumber(option: string): number {
  if (/^[1-9]\d{0,8}$/.test(values[option])) return Number(values[option]);
  console.error(`--${option} takes a whole number, from 1.`);
  process.exit(2);
}

const { runSchedule, scheduleOf, shrink } = await loadSimulation();

async function replay(seed: number): Promise<void> {
  const schedule = (values.shrink && (await shrink(seed))) || scheduleOf(seed);
  console.log(JSON.stringify(schedule));
  try {
    await runSchedule(schedule, console.log);
    console.log(`Seed ${seed} keeps every promise.`);
  } catch (error) {
    // An uncaught error would end the process before a pipe has taken the whole trace.
    console.log(error);
    process.exitCode = 1;
  }
}

async function explore(from: number, runs: number): Promise<void> {
  const totals: Record<string, number> = {};
  let failures = 0;
  for (let seed = from; seed < from + runs; seed++) {
    try {
      for (const [what, count] of Object.entries(await runSchedule(scheduleOf(seed)))) {
        totals[what] = (totals[what] ?? 0) + count;
      }
    } catch (error) {
      failures++;
      console.log(`${error.message}\n  Replay: npm run simulate -- --seed ${seed}`);
    }
  }
  console.table(Object.fromEntries(Object.entries(totals).sort()));
  const { user, system } = process.cpuUsage();
  console.log(`${runs} schedules, ${failures} violations, ${Math.round((user + system) / 1e6)} CPU seconds.`);
  if (failures > 0) process.exitCode = 1;
}

await (values.seed === undefined ? explore(wholeNumber("from"), wholeNumber("runs")) : replay(wholeNumber("seed")));
