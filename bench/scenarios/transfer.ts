import { rmSync } from "node:fs";
import { join } from "node:path";
import { poolRoot } from "../../lib/storage/layout.ts";
import { bucketOf } from "../buckets.ts";
import type { Options } from "../options.ts";
import { heading, speedUp } from "../report.ts";
import { Restic } from "../restic.ts";
import { cli, quietSeconds, type Rig, STORE, warm } from "../rig.ts";
import { Workload } from "../workload.ts";

/** Both tools read the same Graft folder, and both are timed as whole processes. */
export async function transfer(rig: Rig, { revisions, shape, seed, backends, prepareOnly }: Options): Promise<void> {
  const { dir } = await rig.input(`graft-${shape}-${revisions}-seed-${seed}`, async (made) => {
    await cli(
      await new Workload(revisions, shape, seed).fill(rig.home("folder")),
      "export",
      STORE,
      join(made, "store"),
    );
    return null;
  });
  if (prepareOnly) return;
  heading(`Import, managed backup and restore of ${revisions} revisions (${shape}), whole CLI process`);
  const folder = join(dir, "store");
  for (const backend of backends) {
    const home = rig.home(backend);
    const ours = async (args: string[], checked: string[] = []): Promise<number> => {
      const seconds = await quietSeconds(() => cli(home, ...args));
      const { intact, objects } = JSON.parse(await cli(home, "check", STORE, "--deep", "--json", ...checked));
      if (!intact || objects < revisions) throw new Error(`What the ${args[0]} made is not whole.`);
      return seconds;
    };
    const [restic, second] = [new Restic(rig, backend), new Restic(rig, backend)];
    const imported = await warm(folder).then(() => ours(["import", STORE, folder, "--yes"]));
    speedUp(`Import, ${backend}`, imported, await warm(folder).then(() => restic.backUp(folder)), 2);
    await second.time(["init"]);
    speedUp(
      `Backup, ${backend}`,
      await ours(["backup", STORE], ["--backup", "latest"]),
      await second.time(["copy", "--from-repo", restic.repository]),
      2,
    );
    const target = rig.path();
    // Without its packs, the store is whole afterwards only if the restore has brought every record.
    await bucketOf(rig, home, "content").purge(poolRoot(STORE));
    const restored = await ours(["restore", STORE, "--from", "latest", "--yes"]);
    speedUp(`Restore, ${backend}`, restored, await second.time(["restore", "latest", "--target", target]), 2);
    rmSync(target, { recursive: true });
  }
}
