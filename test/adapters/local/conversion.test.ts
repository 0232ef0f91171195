import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { tick } from "../../../lib/app/schedule.ts";
import { createClient } from "../../../lib/client/client.ts";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import { FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { DAY, HOUR } from "../../../lib/kernel/common/time.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { allObjects, openBase } from "../../../lib/storage/base/base-objects.ts";
import { append, headOf } from "../../../lib/storage/journal/journal.ts";
import { endOfAttempt, witnessedEntry } from "../../../lib/storage/journal/witness.ts";
import { openLocal } from "../../support/local-home.ts";
import { scratchFolder } from "../../support/scratch.ts";

const FIXTURES = fileURLToPath(new URL("../../fixtures", import.meta.url));
const FORMER_KEY = /\/base\/(catalog|packs|blobs)\//;

function copyOf(folder: string): string {
  const copy = join(scratchFolder(), "home");
  cpSync(folder, copy, { recursive: true });
  return copy;
}

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/**
 * Copies the folder as a kill would leave it: before each journal entry, each deletion and every eighth other write of
 * an object. No call is under way during a copy.
 */
function copyAtEachStep({ ctx, dir }): string[] {
  const copies: string[] = [];
  const running = new Set<Promise<unknown>>();
  const originals = new Map();
  let turn = Promise.resolve();
  let writes = 0;
  const isStep = (port: string, method: string): boolean =>
    port === "journal"
      ? method === "put"
      : method === "erase" ||
        (["content", "backups"].includes(port) && /^(put|copy|purge)$/.test(method) && writes++ % 8 === 0);
  for (const port of ["content", "backups", "witness", "journal", "work"]) {
    const original = ctx[port];
    const call = (method: string, args: unknown[]) =>
      new Promise((resolve) => {
        turn = turn.then(async () => {
          if (isStep(port, method)) {
            await Promise.allSettled(running);
            copies.push(copyOf(dir));
          }
          const result = Promise.resolve(original[method](...args.map((arg) => originals.get(arg) ?? arg)));
          running.add(result);
          resolve(result.finally(() => running.delete(result)));
        });
      });
    ctx[port] = new Proxy({}, { get: (_, method: string) => original[method] && ((...args) => call(method, args)) });
    originals.set(ctx[port], original);
  }
  return copies;
}

describe.each(["home-1", "home-2", "home-3"])("%s, which has an earlier image format,", (name) => {
  const expected = JSON.parse(readFileSync(join(FIXTURES, `${name}.json`), "utf8"));
  const age = Date.now() - expected.writtenAt;

  /** As a large store, whose disposal does not look through the whole pool. */
  async function open(dir = copyOf(join(FIXTURES, name))) {
    let ahead = -age;
    const clock = { ...systemClock, now: () => Date.now() + ahead };
    const runtime = await openLocal(dir, { clock, tuning: { ...DEFAULT_TUNING, wholeReadBytes: 0 } });
    onTestFinished(runtime.close);
    const client = createClient({ call: callInProcess(runtime.ctx, () => FOLDER_OWNER), close: async () => {} });
    const tickAfter = async (milliseconds: number) => {
      ahead += milliseconds;
      await tick(runtime.ctx);
      await runtime.idle();
    };
    return { ...runtime, client, store: client.store("sample"), tickAfter };
  }

  it("converts in the Forget that was waiting, wherever that is killed", { timeout: 180_000 }, async () => {
    const first = await open();
    const copies = copyAtEachStep(first);
    await first.store.waitFor(expected.awaiting, { approve: true });
    const { id: manifest } = await first.store.manifest();
    await first.close();
    expect(copies.length).toBeGreaterThan(10);

    const survivors = expected.artifacts.filter(({ id }) => id !== "loose");
    for (const copy of copies) {
      const { ctx, store, idle, close } = await open(copy);
      await idle();
      expect((await store.waitFor(expected.awaiting, { approve: true })).status).toBe("complete");
      await idle();

      const read = await store.readMany(survivors, { rebind: true });
      expect(read.map(({ bytes }) => sha256(bytes))).toEqual(survivors.map((artifact) => artifact.sha256));
      expect([(await store.manifest()).id, (await store.scrub()).passed]).toEqual([manifest, true]);
      expect(await headOf(ctx, "sample")).toMatchObject({
        dead: [],
        backups: [{ image: { allReadSince: expect.any(Number) } }],
      });
      const base = await openBase(ctx, "content", "sample", (await headOf(ctx, "sample")).image);
      const keysOf = (objects) => objects.map(({ key }) => key).sort();
      expect(keysOf(await ctx.content.list("packs/sample/"))).toEqual(keysOf(await allObjects(ctx, base)));
      await close();
      const stored = ["content", "backups"].flatMap((bucket) => filesIn(join(copy, bucket)));
      expect(stored.filter((path) => path.includes("/sample/") && FORMER_KEY.test(path))).toEqual([]);
      expect(stored.filter((path) => readFileSync(path).includes('"id":"loose"'))).toEqual([]);
    }
  });

  it("is converted by the schedule, and keeps its backup and its open request", async () => {
    const { ctx, client, store, tickAfter } = await open();

    for (const pause of [0, DAY, HOUR]) await tickAfter(pause);

    for (const each of await client.stores()) {
      const { descriptor } = await openBase(ctx, "content", each, (await headOf(ctx, each)).image);
      expect([descriptor.lineage === undefined, (await client.store(each).scrub()).passed]).toEqual([false, true]);
    }
    expect((await store.manifest()).id).toBe(expected.manifest);
    expect(await store.restore(expected.backup)).toMatchObject({ added: 0, repaired: 0 });
    expect((await store.waitFor(expected.awaiting, { approve: true })).status).toBe("complete");
  });

  it.each(["blobs", "catalog", "packs"])("is scrubbed as it is, down to its backup's %s", async (part) => {
    const { dir, store } = await open();
    expect((await store.scrub()).passed).toBe(true);
    const path = filesIn(join(dir, "backups/images/sample")).find((each) => each.includes(`/base/${part}/`));
    writeFileSync(path, readFileSync(path).fill("#", 20, 21));

    expect((await store.scrub()).passed).toBe(false);
    expect((await store.backups()).backups).toMatchObject([{ condition: "damaged" }]);
  });

  it("disposes of the packs of an image that the earlier release had named dead", async () => {
    const { ctx, store, idle } = await open();
    const { image } = JSON.parse(await witnessedEntry(ctx, "sample", 2)).attempt;
    expect((await endOfAttempt(ctx, "sample", image)).kind).toBe("retire");
    await ctx.content.put(`packs/sample/${image}/0`, Buffer.from("a dead pack"));
    await append(ctx, "sample", ({ seq, at }) => ({
      kind: "dispose",
      dead: [{ bucket: "content", name: image, seq, at }],
    }));

    await store.backup();
    await idle();

    expect([await ctx.content.list(`packs/sample/${image}/`), (await headOf(ctx, "sample")).dead]).toEqual([[], []]);
    expect((await store.manifest()).id).toBe(expected.manifest);
  });
});
