import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { Rig } from "./rig.ts";
import { largePayload, saveAndRead, startUp } from "./scenarios/calls.ts";
import { FEATURE_CHOICES, features } from "./scenarios/features/index.ts";
import { forgetInFolder, forgetOnMinio } from "./scenarios/forget.ts";
import { lambdas } from "./scenarios/lambdas.ts";
import { scale } from "./scenarios/scale.ts";
import { transfer } from "./scenarios/transfer.ts";
import { SHAPES, Workload } from "./workload.ts";

type Scenario = (rig: Rig, workload: Workload, resized: (revisions: number) => Workload) => Promise<void>;

const SCENARIOS: Record<string, Scenario> = {
  forget: forgetOnMinio,
  local: forgetInFolder,
  calls: saveAndRead,
  large: largePayload,
  start: startUp,
  transfer,
  scale,
  lambdas,
  features: (rig) => features(rig, values),
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    revisions: { type: "string", default: "100000" },
    shape: { type: "string", default: "people" },
    seed: { type: "string", default: "1" },
    area: { type: "string", multiple: true, default: FEATURE_CHOICES.area },
    via: { type: "string", multiple: true, default: FEATURE_CHOICES.via },
  },
});
const names = positionals[0] === "all" ? Object.keys(SCENARIOS) : positionals.length > 0 ? positionals : ["forget"];
const scenarios = names.flatMap((name) => SCENARIOS[name] ?? []);
const shape = SHAPES.find((known) => known === values.shape);
const revisions = Number(values.revisions);
const isOffered = (flag: "area" | "via"): boolean => values[flag].every((each) => FEATURE_CHOICES[flag].includes(each));
if (
  !shape ||
  !isOffered("area") ||
  !isOffered("via") ||
  scenarios.length < names.length ||
  !(revisions >= 2000 && revisions % 100 === 0)
) {
  console.error(`Usage: npm run bench -- [all | ${Object.keys(SCENARIOS).join(" | ")}]... [--seed TEXT]`);
  console.error(`         [--revisions HUNDREDS, from 2000] [--shape ${SHAPES.join(" | ")}]`);
  console.error(`         [--area ${FEATURE_CHOICES.area.join(" | ")}]...`);
  console.error(`         [--via ${FEATURE_CHOICES.via.join(" | ")}]...`);
  process.exit(2);
}

console.log(
  `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
await Rig.build();
const resized = (count: number): Workload => new Workload(count, shape, values.seed);
for (const scenario of scenarios) await Rig.use((rig) => scenario(rig, resized(revisions), resized));
