import { describe, expect, it } from "vitest";
import { loadSimulation, type Mutation } from "./load.ts";
import { FAULTS, type Schedule } from "./schedule.ts";

const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

describe("the simulation", async () => {
  const { runSchedule, scheduleOf } = await loadSimulation();

  it("finds every promise kept, having met every fault and every kind of ending", async () => {
    const met = new Set<string>();
    for (const seed of seeds(200)) {
      const counts = await runSchedule(scheduleOf(seed)).catch((cause) => {
        throw new Error(`Replay: npm run simulate -- --seed ${seed}`, { cause });
      });
      for (const what of Object.keys(counts)) met.add(what);
    }
    expect([...met]).toEqual(
      expect.arrayContaining([
        ...FAULTS.map((fault) => `fault: ${fault}`),
        ...["forget", "cleanup", "backup", "restore"].map((kind) => `${kind}: complete`),
        "forget: cancelled",
        "entry: abort",
        "steps delivered twice",
      ]),
    );
  });

  const forgets = (count: number): Schedule => ({
    style: "aws",
    chance: 1,
    setup: ["save", "large", "decide"],
    actors: [[], ...Array(count - 1).fill([{ name: "forget", pause: 0 }])],
    faults: [],
    twicePercent: 0,
  });

  it.each([
    ["aws", "crash-after"],
    ["aws", "stop-execution"],
    ["local", "crash-after"],
  ] as const)("completes a Forget (%s) after a %s at each of its writes", async (style, kind) => {
    // The first three writes record the request, which does not exist without them.
    for (let number = 3; ; number++) {
      const counts = await runSchedule({ ...forgets(1), style, faults: [{ kind, among: "writes", number }] });
      expect(counts["forget: complete"]).toBe(1);
      if (!counts[`fault: ${kind}`]) return expect(number).toBeGreaterThan(30);
    }
  });

  it("completes overlapping Forgets whose every step is delivered twice", async () => {
    for (const chance of seeds(20)) {
      const counts = await runSchedule({ ...forgets(3), chance: 2 * chance, twicePercent: 100 });
      expect(counts["forget: complete"]).toBe(3);
    }
  });

  it("replays a seed call for call", async () => {
    const traceOf = async (seed: number) => {
      const lines: string[] = [];
      await runSchedule(scheduleOf(seed), (line) => lines.push(line));
      return lines.join("\n");
    };
    for (const seed of seeds(10)) expect(await traceOf(seed)).toBe(await traceOf(seed));
  });
});

/** The write deadline matters only to a write that lands late, which few schedules have by chance. */
const SLOW_SAVES: Partial<Schedule> = {
  style: "aws",
  faults: [0, 1, 2, 3, 4, 5].map((number) => ({ kind: "slow-call", among: "saves", number })),
};

const SAFEGUARDS: [string, Mutation, RegExp, Partial<Schedule>?][] = [
  [
    "the writer's second admit",
    {
      file: "lib/store/access.ts",
      find: "const admitted = await enterOpen(ctx, store);",
      replace: "const admitted = head;",
    },
    /^Nothing lost:/,
  ],
  [
    "the witness comparison",
    { file: "lib/journal/journal.ts", find: "vouched === head.text && following === undefined", replace: "true" },
    /^(Permanent|Fail closed):/,
  ],
  [
    "a save's tombstone check",
    { file: "lib/store/save.ts", find: 'isTombstoned(handles("object", save.digest))', replace: "false" },
    /^(Permanent|Gone):/,
  ],
  [
    "a salvage's tombstone check",
    { file: "lib/replacement/intake.ts", find: "!forgotten.has(row) && ", replace: "" },
    /^(Permanent|Gone):/,
  ],
  [
    "the disposal of dead packs",
    { file: "lib/replacement/pack-pool.ts", find: "!live.has(key)", replace: "false" },
    /^Gone:/,
  ],
  [
    "the list of live packs",
    { file: "lib/replacement/pack-pool.ts", find: "!live.has(key)", replace: "!key.includes(head.image.name)" },
    /^(Nothing lost|Fail closed|Never stuck):/,
  ],
  [
    "the wait for the write deadline",
    { file: "lib/replacement/purge.ts", find: "at + ctx.tuning.writeMilliseconds + SKEW_MILLISECONDS", replace: "at" },
    /^Gone:/,
    SLOW_SAVES,
  ],
];

describe("the simulation of a broken product", () => {
  it.each(SAFEGUARDS)("notices that %s is missing", async (_, mutation, promise, focus = {}) => {
    const { runSchedule, scheduleOf } = await loadSimulation(mutation);
    const broken: string[] = [];
    for (let seed = 1; seed <= 3000 && !promise.test(broken.at(-1)); seed++) {
      await runSchedule({ ...scheduleOf(seed), ...focus }).catch(({ message }) => broken.push(message));
    }
    expect(broken.at(-1)).toMatch(promise);
  });

  it("refuses a mutation that no longer applies", async () => {
    const mutation = { file: "lib/store/access.ts", find: "text that is not there", replace: "" };
    await expect(loadSimulation(mutation)).rejects.toThrow("exactly once");
  });
});
