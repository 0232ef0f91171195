import { GetObjectCommand, ListMultipartUploadsCommand, ListObjectVersionsCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { AWS_HOSTING } from "../../lib/adapters/aws/aws-hosting.ts";
import type { S3ObjectStore } from "../../lib/adapters/aws/s3-object-store.ts";
import { isNamed } from "../../lib/adapters/aws/service-errors.ts";
import { openLocalTables } from "../../lib/adapters/local/local-tables.ts";
import { check } from "../../lib/features/health/check.ts";
import { fileRequest } from "../../lib/features/register/file-request.ts";
import { restartRequest, waitForRequest } from "../../lib/forget/control/resume.ts";
import { submitRequest } from "../../lib/forget/requests/submit.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { hasCode } from "../../lib/kernel/errors/errors.ts";
import { poolKindOf } from "../../lib/storage/layout.ts";
import { listRevisions } from "../../lib/store/reads/list.ts";
import { linkArtifact, readMany } from "../../lib/store/reads/read.ts";
import { save, saveMany } from "../../lib/store/saves/save.ts";
import { startUpload } from "../../lib/store/saves/uploads.ts";
import { type Emulator, startMinio } from "../../scripts/emulators.ts";
import { story } from "../forget/faults/story.ts";
import { createBucket } from "../support/emulators.ts";
import { TINY } from "../support/installation.ts";
import { scratchFolder } from "../support/scratch.ts";

const WRITERS = 16;
const FORGETS = 5;

let minio: Emulator;
beforeAll(async () => {
  minio = await startMinio();
});
afterAll(() => minio.stop());

/** The keys of all versions that hold the canary. */
async function versionsWithCanary({ client, bucket: Bucket }: S3ObjectStore): Promise<string[]> {
  const { Versions = [], IsTruncated } = await client.send(new ListObjectVersionsCommand({ Bucket }));
  const { Uploads = [] } = await client.send(new ListMultipartUploadsCommand({ Bucket }));
  expect({ IsTruncated, Uploads }).toEqual({ IsTruncated: false, Uploads: [] });
  const keys = [];
  for (const { Key, VersionId } of Versions) {
    const object = await client.send(new GetObjectCommand({ Bucket, Key, VersionId })).catch((error) => {
      // An automatic cleanup can dispose of its image between the listing and the read.
      if (!isNamed(error, "NoSuchVersion")) throw error;
    });
    if (`${Key}${await object?.Body.transformToString("latin1")}`.includes("CANARY")) keys.push(Key);
  }
  return keys;
}

/** Versioned buckets, and many processes: as on AWS, only the journal and the deadlines order the processes. */
async function onMinio(changes = {}) {
  const [content, backups, witness] = await Promise.all([0, 1, 2].map(() => createBucket(minio, true)));
  const { journal, work, close } = await openLocalTables(scratchFolder());
  onTestFinished(close);
  const tuning = { ...TINY, packBytes: 16_384, catalogBlockRows: 32, ...changes };
  const world = await story({ content, backups, witness, journal, work, tuning, ...AWS_HOSTING });
  const { ctx, approveShown, jump } = world;
  const until = async (id, isReached) => {
    const request = await waitForRequest(ctx, id, 120_000, isReached);
    expect(request).toSatisfy(isReached);
    return request;
  };
  return {
    ...world,
    content,
    backups,
    canaries: async () => (await Promise.all([content, backups, witness].map(versionsWithCanary))).flat(),
    async switchAway(root) {
      const { id } = await approveShown(await fileRequest(ctx, "s", { revisions: [root] }, "requester"), "cascade");
      return until(id, ({ disposeThrough }) => disposeThrough > 0);
    },
    async run(kind: "cleanup" | "backup") {
      const { id } = await submitRequest(ctx, "s", { kind, by: "operator" });
      return until(id, ({ status, disposeThrough }) => status === "complete" || disposeThrough > 0);
    },
    async passDeadline(requests) {
      jump(tuning.writeMilliseconds + 60_000);
      for (const { id } of requests)
        await until((await restartRequest(ctx, id)).id, ({ status }) => status === "complete");
    },
  };
}

describe("on MinIO", () => {
  it("16 writers lose no acknowledged write during repeated Forgets, and no forgotten byte is left", async () => {
    const { ctx, put, note, switchAway, passDeadline, canaries } = await onMinio();
    const acknowledged = new Map();
    const derived = [];
    let person = note;
    let isOver = false;
    const write = async (writer: number) => {
      const own = { ...ctx };
      for (let count = 0, dependencies = []; !isOver; count++) {
        const payload = `${writer}/${count}`.padEnd(count % 10 === 9 ? 2000 : 20, ".");
        const reference = await save(own, "s", { id: `kept/${writer}/${count}`, payload, dependencies });
        acknowledged.set(reference, payload);
        dependencies = [reference];
        await save(own, "s", { id: `CANARY/${writer}`, payload: `CANARY ${payload}`, dependencies: [person] }).then(
          (saved) => derived.push(saved),
          (error) => expect(hasCode(error, "forgotten"), error.stack).toBe(true),
        );
        await ctx.clock.sleep(200);
      }
    };
    const requests = [];
    const forget = async () => {
      try {
        for (let round = 1; round <= FORGETS; round++) {
          requests.push(await switchAway(person));
          if (round < FORGETS) person = await put(`CANARY/person/${round}`, "CANARY");
        }
      } finally {
        isOver = true;
      }
    };
    expect(await canaries()).not.toEqual([]);

    await Promise.all([forget(), ...Array.from({ length: WRITERS }, (_, writer) => write(writer))]);
    await passDeadline(requests);

    const references = [...acknowledged.keys()];
    expect(new Set(references.map(({ generation }) => generation)).size).toBeGreaterThanOrEqual(FORGETS);
    expect(derived.length).toBeGreaterThan(WRITERS);
    const artifacts = await readMany({ ...ctx }, "s", references, { rebind: true });
    expect(artifacts.map(({ bytes }) => bytes.toString())).toEqual([...acknowledged.values()]);
    expect((await listRevisions(ctx, "s", { prefix: "CANARY" })).items).toEqual([]);
    expect(await canaries()).toEqual([]);
  });

  it("a Forget in a large store erases every version of what it lets go, in the backups too", async () => {
    const large = { wholeReadBytes: 0, smallPackBytes: 2048, catalogBlockRows: 8 };
    const { ctx, content, backups, put, note, run, switchAway, passDeadline, canaries } = await onMinio(large);
    const items = Array.from({ length: 40 }, (_, n) => ({ id: `kept/${n}`, payload: `${n}`.padEnd(100, ".") }));
    const references = await saveMany(ctx, "s", items);
    await put("CANARY/file", "CANARY".padEnd(2000, "."), note);
    await passDeadline([await run("cleanup")]);
    await run("backup");
    await run("backup");
    // A repeated write leaves a second version.
    for (const bucket of [content, backups]) {
      for (const { key } of await bucket.list("packs/")) await bucket.put(key, await bucket.get(key));
    }
    expect((await canaries()).map(poolKindOf)).toEqual(expect.arrayContaining(["pack", "payload", "leaf", "node"]));

    await passDeadline([await switchAway(note)]);

    expect(await canaries()).toEqual([]);
    const artifacts = await readMany({ ...ctx }, "s", references, { rebind: true });
    expect(artifacts.map(({ bytes }) => bytes.toString())).toEqual(items.map(({ payload }) => payload));
    expect(await check(ctx, "s", { deep: true, backup: "latest" })).toMatchObject({ read: 41, damaged: 0 });
  });

  it("a download link stops working, and what an upload link puts into the dead image goes too", async () => {
    const { ctx, put, note, switchAway, passDeadline, canaries } = await onMinio();
    const body = "CANARY".padEnd(2000, ".");
    const { link } = await linkArtifact(ctx, "s", await put("report", body, note));
    const item = { id: "late", dependencies: [note] };
    const upload = await startUpload(ctx, "s", { ...item, size: body.length, sha256: sha256(body) });
    expect(await (await fetch(link.url)).text()).toBe(body);

    const request = await switchAway(note);
    expect((await fetch(upload.link.url, { method: "PUT", headers: upload.link.headers, body })).status).toBe(200);
    await expect(save(ctx, "s", { ...item, payload: upload.payload })).rejects.toMatchObject({ code: "forgotten" });
    expect(await canaries()).toHaveLength(1);
    await passDeadline([request]);

    expect((await fetch(link.url)).status).toBe(404);
    expect(await canaries()).toEqual([]);
  });
});
