import * as schedule from "../../../../lib/app/schedule.ts";
import { requestCleanup } from "../../../../lib/forget/control/cleanups.ts";
import { submitRequest } from "../../../../lib/forget/requests/submit.ts";
import { writeGraftFolder } from "../../items.ts";
import { check } from "../../violation.ts";
import { Receiver } from "../../world/receiver.ts";
import { STORE } from "../../world/world.ts";
import type { Race } from "../race.ts";
import { acknowledging, freshRevision } from "./writing.ts";

export function cleanup({ model, world, cleanups }: Race) {
  const by = world.canary("operator");
  cleanups.set(by, model.deletes.taken());
  return world.call((ctx) => requestCleanup(ctx, STORE, by));
}

export const backup = ({ world }: Race) =>
  world.call((ctx) => submitRequest(ctx, STORE, { kind: "backup", by: "operator" }));
export const tick = ({ world }: Race) => world.call(schedule.tick);

export async function restore(race: Race) {
  const { world } = race;
  const backup = race.pick(world.head.backups)?.image.name;
  if (backup) await world.client.call("restoreBackup", { store: STORE, backup, salvage: !race.oneIn(3) });
}

export async function bundle({ world, bundles }: Race) {
  const path = `/${world.canary("bundle")}`;
  await world.client.store(STORE).backupTo(path);
  bundles.push(path);
}

export async function salvage(race: Race) {
  const path = race.pick(race.bundles);
  if (path) await race.world.client.store(STORE).restoreFrom(path, { salvage: true });
}

export async function importFolder(race: Race) {
  const { world } = race;
  const [path, item] = [`/${world.canary("folder")}`, freshRevision(race)];
  await writeGraftFolder(path, [item]);
  await acknowledging(race, [item], async () => {
    await world.client.store(STORE).import(path);
    return [item.digest];
  });
}

/** First called before any Forget, so the destination is told of them all. */
export function addDestination({ world }: Race) {
  const url = "https://index.invalid/";
  if (!world.receivers.has(url)) world.receivers.set(url, new Receiver());
  return world.client.store(STORE).addDestination("index", url);
}

/** Objects come and go while it reads, and it must take none of that for damage. */
export async function scrub({ world }: Race) {
  const { passed } = await world.client.store(STORE).scrub();
  check(passed, "Honest", "a scrub found damage in a sound store");
  world.count("compared: scrub in a race");
}
