import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { at } from "../../../lib/kernel/common/collections.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { ROOT } from "../../../scripts/node-bundle.ts";
import { duration, heading, verdict } from "../../report.ts";
import { builtPackage, type Home, quietSeconds, type Rig, STORE, seconds } from "../../rig.ts";
import type { Area, Feature } from "./area.ts";
import { batches, packed, singles, versions } from "./artifacts.ts";
import { bundles } from "./bundles.ts";
import { documents } from "./evidence.ts";
import { holds } from "./holds.ts";
import { type Driver, INTERFACES } from "./interfaces.ts";
import { outside } from "./outside.ts";
import { everywhere, lists, people } from "./people.ts";
import { register } from "./register.ts";
import { retention } from "./retention.ts";
import { streams } from "./streams.ts";

const AREAS: Record<string, Area> = {
  packed,
  batches,
  singles,
  versions,
  streams,
  bundles,
  people,
  lists,
  everywhere,
  register,
  holds,
  outside,
  documents,
  retention,
};

export const FEATURE_CHOICES = { area: Object.keys(AREAS), via: Object.keys(INTERFACES) };

/** Growth up to this many times the job's is noise, or a logarithm. */
const TOLERANCE = 2;
/** A try that was quicker than its entry here is followed by another. */
const RETRY_SECONDS = [0.7, 0.1];

async function prepare(rig: Rig, area: Area, size: number): Promise<{ filled: Home; features: Feature[] }> {
  const filled = rig.home("folder");
  const clock = { ...systemClock, now: () => systemClock.now() - (area.ageMilliseconds ?? 0) };
  const client = await (await builtPackage()).connect(filled.dir, { clock });
  const hands = { client, store: client.store(STORE), path: rig.path() };
  return { filled, features: await area.prepare(hands, size).finally(client.close) };
}

/** What is quick and changes nothing counts at its best of a few tries. */
async function time(rig: Rig, feature: Feature, use: NonNullable<ReturnType<Driver>>): Promise<number> {
  const tries = [await (feature.once ? quietSeconds : seconds)(() => use(rig.path()))];
  while (!feature.once && Math.min(...tries) < (RETRY_SECONDS[tries.length - 1] ?? 0)) {
    tries.push(await seconds(() => use(rig.path())));
  }
  return Math.min(...tries);
}

async function timeArea(rig: Rig, area: Area, vias: readonly string[], browser?: Browser): Promise<void> {
  const rows = new Map<string, { job: number; times: number[] }>();
  for (const size of area.sizes) {
    const { filled, features } = await prepare(rig, area, size);
    for (const [via, open] of Object.entries(INTERFACES)) {
      if (!vias.includes(via) || (via === "console" && !features.some(({ page }) => page))) continue;
      // Each interface starts from the same store, in a process that has not seen it.
      const home = rig.home("folder");
      cpSync(filled.dir, home.dir, { recursive: true });
      await open({ home, browser }, async (driver) => {
        for (const feature of features) {
          const use = driver(feature);
          const label = `${feature.label} (${via})`;
          if (use)
            rows.set(label, {
              job: feature.job,
              times: [...(rows.get(label)?.times ?? []), await time(rig, feature, use)],
            });
        }
      });
      rmSync(home.dir, { recursive: true });
    }
  }
  for (const [label, { job, times }] of [...rows].sort(([a], [b]) => a.localeCompare(b))) {
    const detail = `job ${job}×: ${times.map(duration).join(" to ")}`;
    verdict(label, at(times, 1) / at(times, 0), "×", { atMost: TOLERANCE * job }, detail);
  }
}

async function startBrowser(): Promise<Browser> {
  await (await import("../../../scripts/build-console.ts")).buildConsole(join(ROOT, "dist", "console"));
  return (await import("../../../scripts/chromium.ts")).launchChromium();
}

/** How each feature's time grows from one size to ten times that, in a local folder. */
export async function features(rig: Rig, { area: areas, via: vias }: typeof FEATURE_CHOICES): Promise<void> {
  const browser = vias.includes("console") ? await startBrowser() : undefined;
  try {
    for (const [name, area] of Object.entries(AREAS).filter(([name]) => areas.includes(name))) {
      heading(`${name}: growth from ${area.sizes.map((size) => size.toLocaleString("en")).join(" to ")} ${area.of}`);
      await timeArea(rig, area, vias, browser);
    }
  } finally {
    await browser?.close();
  }
}
