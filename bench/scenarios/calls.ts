import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { Reference } from "../../lib/index.ts";
import { at } from "../../lib/kernel/common/collections.ts";
import { newBucket } from "../buckets.ts";
import type { Options } from "../options.ts";
import { probe } from "../probe.ts";
import { duration, heading, slowDown, verdict } from "../report.ts";
import { CLI, cli, medianSeconds, type Rig, run, STORE, withClient } from "../rig.ts";
import { Workload } from "../workload.ts";

const CALLS = 300;
const STARTS = 15;

export async function saveAndRead(rig: Rig, { revisions, shape, seed }: Options): Promise<void> {
  const workload = new Workload(revisions, shape, seed);
  heading(`One save and one read through the client, among ${workload.revisions} revisions on MinIO (medians)`);
  const bucket = await newBucket(rig, rig.name());
  await withClient(await workload.fill(rig.home("MinIO")), async (client) => {
    const store = client.store(STORE);
    const saved: Reference[] = [];
    const admit = await medianSeconds(CALLS, () => store.admit({ purpose: "read" }));
    const put = await medianSeconds(CALLS, (call) => bucket.put(`bare/${call}`, randomBytes(4096)));
    const save = await medianSeconds(CALLS, async (call) =>
      saved.push(await store.save(`new/${call}`, randomBytes(4096))),
    );
    const get = await medianSeconds(CALLS, (call) => bucket.get(`bare/${call}`));
    const loose = await medianSeconds(CALLS, (call) => store.read(at(saved, call)));
    const packed = await medianSeconds(CALLS, (call) =>
      store.read(workload.reference((call * 7919) % workload.revisions)),
    );
    slowDown("Save, against a PUT and two admissions", save, put + 2 * admit, 2);
    slowDown("Recent read, against a GET and an admission", loose, get + admit, 2);
    slowDown("Packed read, against the same", packed, get + admit, 2);
  });
}

export async function largePayload(rig: Rig, { backends }: Options): Promise<void> {
  heading("A 1 GiB payload: save, read, survive a Forget, read again");
  const file = rig.path();
  const noise = randomBytes(2 ** 24);
  for (let part = 0; part < 64; part++) writeFileSync(file, noise, { flag: "a" });
  for (const backend of backends) {
    const { peakMiB, samples } = await probe(rig, rig.home(backend), { kind: "large-payload", file });
    verdict(`Peak memory, ${backend}`, peakMiB, " MiB", { atMost: 256 }, duration(at(samples, 0).seconds));
  }
}

export async function startUp(rig: Rig, { revisions, shape, seed }: Options): Promise<void> {
  const workload = new Workload(revisions, shape, seed);
  heading(`Start-up against node -e 0, among ${workload.revisions} revisions (medians)`);
  const home = await workload.fill(rig.home("folder"));
  const { id, revision } = workload.reference(1);
  const bare = await medianSeconds(STARTS, () => run(process.execPath, ["-e", "0"]));
  slowDown("forgetgate --help", await medianSeconds(STARTS, () => run(process.execPath, [CLI, "--help"])), bare, 2);
  const read = await medianSeconds(STARTS, () =>
    cli(home, "read", STORE, id, "--revision", revision, "--generation", "1"),
  );
  slowDown("forgetgate read", read, bare, 10);
}
