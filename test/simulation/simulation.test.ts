import { describe, expect, it } from "vitest";
import { loadSimulation } from "./load.ts";
import type { RaceSchedule } from "./races/schedule.ts";
import { SAFEGUARDS } from "./safeguards.ts";
import type { Schedule } from "./simulate.ts";
import { BASICS, THEMES, type Theme } from "./stories/themes.ts";
import { FAULTS } from "./world/conditions.ts";

const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

describe("the simulation", async () => {
  const { runSchedule, scheduleOf } = await loadSimulation();

  it("finds every promise kept, having met every fault and every kind of ending", async () => {
    const met = new Set<string>();
    const wanted = [
      ...FAULTS.map((fault) => `fault: ${fault}`),

      ...["forget", "cleanup", "backup", "restore", "import"].map((kind) => `${kind}: complete`),
      ...["cancelled", "rejected", "held", "blocked"].map((status) => `forget: ${status}`),
      ...["three runs or more", "runs merged into one", "packs with holes", "retimed rows"].map(
        (what) => `layout: images with ${what}`,
      ),
      "layout: partial plans with late writes",
      "layout: partial plans for backups",
      "layout: backups that share objects",
      "layout: large images read whole on request",
      ...["conditional writes", "deletes that cascade", "writes of removed content"].map(
        (what) => `acknowledged ${what}`,
      ),
      ...["has_dependents", "needs_request"].map((code) => `deletes refused with ${code}`),
      "saves refused with not_latest",
      "saves of deleted or expired content",
      "late repeats",
      "compared: bytes of deleted items",
      "compared: scrub in a race",
      "entry: abort",
      "steps delivered twice",
    ];
    const unmet = () => wanted.filter((what) => !met.has(what));
    for (let seed = 1; seed <= 100 || (seed <= 400 && unmet().length > 0); seed++) {
      const counts = await runSchedule(scheduleOf(seed)).catch((cause) => {
        throw new Error(`Replay: npm run simulate -- --seed ${seed}`, { cause });
      });
      for (const what of Object.keys(counts)) met.add(what);
    }
    expect(unmet()).toEqual([]);
  });

  it.each(Object.keys(THEMES) as Theme[])("draws every operation of the theme %s", async (theme) => {
    let undrawn = Object.keys({ ...BASICS, ...THEMES[theme] });
    for (let seed = 1; seed <= 500 && undrawn.length > 0; seed++) {
      // Closing an account needs a document, and a salvage needs a loss.
      const themes: Theme[] = [theme, theme === "retention" ? "documents" : "damage"];
      const counts = await runSchedule({ ...scheduleOf(seed, "story"), themes, plot: "none", faults: [] } as Schedule);
      undrawn = undrawn.filter((name) => !counts[`operation: ${name}`]);
    }
    expect(undrawn).toEqual([]);
  });

  it("forgets in a large store despite damage that it does not touch", async () => {
    const focus = { size: "large", themes: [], plot: "damageThenForget", steps: 0, faults: [] };
    let passed = 0;
    for (let seed = 1; seed <= 100 && !passed; seed++) {
      const counts = await runSchedule({ ...scheduleOf(seed, "story"), ...focus } as Schedule);
      passed = counts["layout: replacements that passed unread damage"];
    }
    expect(passed).toBeGreaterThan(0);
  });

  const forgets = (count: number): RaceSchedule => ({
    kind: "race",
    style: "aws",
    size: "large",
    chance: 1,
    past: [["save", "large"]],
    setup: ["decide"],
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

describe("the simulation of a broken product", () => {
  it.each(SAFEGUARDS)(
    "notices that %s is missing",
    async (_, mutation, promise, focus = { kind: "race", size: "small" }) => {
      const { runSchedule, scheduleOf } = await loadSimulation(mutation);
      const broken: string[] = [];
      for (let seed = 1; seed <= 3000 && !promise.test(broken.at(-1)); seed++) {
        const schedule = { ...scheduleOf(seed, focus.kind), ...focus } as Schedule;
        await runSchedule(schedule).catch((error) => {
          // The mutation names something that its file no longer has.
          if (error instanceof ReferenceError) throw error;
          broken.push(error.message);
        });
      }
      expect(broken.at(-1)).toMatch(promise);
    },
  );

  it("refuses a mutation that no longer applies", async () => {
    const mutation = { file: "lib/store/access/access.ts", find: "text that is not there", replace: "" };
    await expect(loadSimulation(mutation)).rejects.toThrow("exactly once");
  });
});
