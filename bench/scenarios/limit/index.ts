import { strictEqual } from "node:assert";
import { join } from "node:path";
import type { OutputOf } from "../../../lib/app/api/registry.ts";
import { at, groupBy, sum } from "../../../lib/kernel/common/collections.ts";
import { openHome } from "../../../test/support/local-home.ts";
import { copyHome } from "../../buckets.ts";
import { NO_WORKFLOW } from "../../drive.ts";
import type { LimitReport, LimitTask } from "../../limit-process.ts";
import { BYTES_PER_SECOND, newMeter, requestsIn } from "../../metered.ts";
import type { Options } from "../../options.ts";
import { dollarsFor } from "../../prices.ts";
import { duration, heading, note, verdict } from "../../report.ts";
import { type Home, inOwnProcess, type Rig, STORE, warm } from "../../rig.ts";
import { type MadeUpBase, writeMadeUpBase } from "./made-up-base.ts";
import { PER_PERSON, SUBJECT } from "./made-up-rows.ts";

const play = (rig: Rig, home: Home, task: LimitTask): Promise<LimitReport> =>
  inOwnProcess(rig, "limit-process", home, task);

async function coldCalls(rig: Rig, home: Home, { reference }: MadeUpBase): Promise<void> {
  const current = { ...reference, generation: 1 };
  const calls = [
    ["Preview", "preview", { roots: { subject: SUBJECT } }],
    ["Lineage", "lineage", { reference: current }],
    ["Person look-up", "lookUpPerson", { who: SUBJECT }],
    ["Read", "read", { references: [current] }],
    ["Page of a person's data", "listAbout", { who: SUBJECT }],
    ["First page of revisions", "listRevisions", {}],
    ["Later page of revisions", "listRevisions", { after: reference }],
    ["Page of one prefix", "listRevisions", { prefix: reference.id.split("note")[0] }],
    ["Page of streams", "listStreams", {}],
    ["Page of documents", "listDocuments", {}],
    ["Page of messages", "listMessages", {}],
    ["Page of holds", "listHolds", {}],
    ["Page of unattributed revisions", "listUnattributed", {}],
  ] as const;
  const { invocations, results } = await play(rig, home, { store: STORE, calls });
  strictEqual((results[0] as OutputOf<"preview">).counts.revisions, PER_PERSON, "The preview is wrong.");
  for (const { name, seconds, meter } of invocations)
    verdict(name, seconds, " s", { atMost: 2 }, `${requestsIn(meter)} requests`);
}

async function forget(rig: Rig, home: Home, { packs, bytes }: MadeUpBase): Promise<void> {
  const { invocations, results, peakMiB } = await play(rig, home, { store: STORE, subject: SUBJECT });
  strictEqual(at(results, 0), PER_PERSON, "The wrong number of revisions went.");
  const requestsOf = (some: typeof invocations): number => sum(some, ({ meter }) => requestsIn(meter));
  const toS3 = sum(invocations, ({ meter }) => meter.s3Reads + meter.s3Writes);
  verdict(
    "Forget of one person: requests, every step cold",
    requestsOf(invocations),
    "",
    { atMost: 500 },
    `${toS3} of them to S3`,
  );
  for (const [name, same] of groupBy(invocations, (each) => each.name)) {
    note(
      `  ${name}, ${same.length}×`,
      `${duration(sum(same, ({ seconds }) => seconds))}, ${requestsOf(same)} requests`,
    );
  }
  verdict("Peak memory of a process that runs every step", peakMiB, " MiB", { atMost: 256 });
  verdict("Estimated cost, in dollars", sum(invocations, dollarsFor), "", { atMost: 0.01 });
  const scrub = dollarsFor({ seconds: bytes / BYTES_PER_SECOND, meter: { ...newMeter(), s3Reads: packs } });
  note("Estimated cost of reading all once, as a scrub does", `$${scrub.toPrecision(2)}`);
}

export async function objectLimit(rig: Rig, { objects, prepareOnly }: Options): Promise<void> {
  const { dir, facts } = await rig.input(`limit-${objects}`, async (made) => {
    const { ports, close } = await openHome(join(made, "home"), { env: {} });
    return writeMadeUpBase({ ...ports, workflow: NO_WORKFLOW }, objects).finally(close);
  });
  if (prepareOnly) return;
  const size = `${objects} objects and ${(facts.bytes / 1e9).toFixed(0)} GB`;
  heading(`A made-up store of ${size}, as on AWS: every call cold, 30 ms a request, 75 MB/s`);
  const home = await copyHome(rig, join(dir, "home"), rig.home("folder"));
  await warm(rig.contentOf(home));
  await coldCalls(rig, home, facts);
  await forget(rig, home, facts);
  const again = await copyHome(rig, join(dir, "home"), rig.home("folder"));
  const { invocations } = await play(rig, again, { store: STORE, subject: SUBJECT, keepsCaches: true });
  verdict(
    "The same Forget's requests in one process",
    sum(invocations, ({ meter }) => requestsIn(meter)),
    "",
    { atMost: 500 },
  );
}
