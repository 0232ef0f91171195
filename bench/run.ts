import { cpus, totalmem } from "node:os";
import { Argument, Command } from "commander";
import { type Options, someOf, withOptions } from "./options.ts";
import { duration, note } from "./report.ts";
import { Rig, seconds } from "./rig.ts";
import { aged, largeFiles, randomIds } from "./scenarios/aged/index.ts";
import { largePayload, saveAndRead, startUp } from "./scenarios/calls.ts";
import { erased } from "./scenarios/erased.ts";
import { EVERYDAY_CHOICES, type EverydayChoices, everyday } from "./scenarios/everyday/index.ts";
import { FEATURE_CHOICES, features } from "./scenarios/features/index.ts";
import { lambdas } from "./scenarios/lambdas.ts";
import { objectLimit } from "./scenarios/limit/index.ts";
import { previews } from "./scenarios/previews.ts";
import { search } from "./scenarios/search.ts";
import { transfer } from "./scenarios/transfer.ts";

type AllOptions = Options & EverydayChoices & typeof FEATURE_CHOICES;
type Scenarios = Record<string, (rig: Rig, options: AllOptions) => Promise<void>>;

/** These have inputs that `--keep` keeps. */
const PREPARED: Scenarios = { aged, "random-ids": randomIds, files: largeFiles, limit: objectLimit, transfer, erased };
const SCENARIOS: Scenarios = {
  ...PREPARED,
  everyday,
  calls: saveAndRead,
  large: largePayload,
  start: startUp,
  lambdas,
  features,
  previews,
  search,
};

const command: Command = withOptions(new Command("npm run bench --"))
  .addArgument(new Argument("[scenarios...]").choices(["all", ...Object.keys(SCENARIOS)]).default(["aged"]))
  .addOption(someOf("--area <names...>", "features: which to time", FEATURE_CHOICES.area))
  .addOption(someOf("--via <names...>", "features, everyday, erased: through which interfaces", FEATURE_CHOICES.via))
  .addOption(
    someOf("--on <names...>", "everyday: a new store, the largest aged one, or a model of AWS", EVERYDAY_CHOICES.on),
  )
  .addOption(someOf("--work <names...>", "and what to time there", EVERYDAY_CHOICES.work))
  .parse();
const options = command.opts<AllOptions>();
const names: string[] = command.processedArgs[0];
if (options.prepareOnly && !options.keep) command.error("--prepare-only needs --keep.");

console.log(
  `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
await Rig.build();
for (const [name, scenario] of Object.entries(options.prepareOnly ? PREPARED : SCENARIOS)) {
  if (!names.includes(name) && !names.includes("all")) continue;
  note(`All of ${name} took`, duration(await seconds(() => Rig.use((rig) => scenario(rig, options), options.keep))));
}
