import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LocalRuntime } from "../../../lib/adapters/local/runtime.ts";
import { createClient } from "../../../lib/client/client.ts";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import { openRequestIds } from "../../../lib/forget/requests/request-table.ts";
import type { Reference, StoreClient } from "../../../lib/index.ts";
import { FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import { at, runsOf, sum } from "../../../lib/kernel/common/collections.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { poolKey, tailRoot } from "../../../lib/storage/layout.ts";
import { liveSite } from "../../../lib/store/access/seen-tail.ts";
import { openLocal } from "../../../test/support/local-home.ts";
import { copyHome } from "../../buckets.ts";
import { note } from "../../report.ts";
import { Restic } from "../../restic.ts";
import { folderHome, type Rig, STORE, usingBuild, withClient } from "../../rig.ts";
import type { Life, Save } from "./life.ts";

/** What was seen while a store grew to one of its sizes. */
export interface Growth {
  cleanups: number;
  /** Of all the objects that they added to the pool: packs, large payloads, catalogs, indexes and tables. */
  cleanupBytes: number;
  longestTail: number;
  /** Two sets, each with one revision in a hundred. None is of a person who is erased. */
  readonly scattered: readonly [Reference[], Reference[]];
}

/** Saves through the client, and lets each cleanup that a save starts end before the next. */
class Grower {
  readonly growth: Growth = { cleanups: 0, cleanupBytes: 0, longestTail: 0, scattered: [[], []] };
  readonly #life: Life;
  readonly #people = new Map<number, Reference>();
  #others = 0;

  constructor(life: Life) {
    this.#life = life;
  }

  async grow(dir: string, stage: number): Promise<void> {
    const runtime = await openLocal(dir, { env: {} });
    const client = createClient({ call: callInProcess(runtime.ctx, () => FOLDER_OWNER), close: runtime.close });
    await this.saveUntil(client.store(STORE), stage, () => this.#noteCleanup(runtime));
    await client.close();
  }

  async saveUntil(store: StoreClient, stage: number, afterBatch?: () => Promise<void>): Promise<void> {
    for (const batch of runsOf(this.#life.savesUntil(stage), this.#life.variant.savesPerBatch)) {
      const references = await this.#save(store, batch);
      for (const [index, { person }] of batch.entries()) {
        if (!this.#life.isLongLived(person)) this.growth.scattered[this.#others++ % 100]?.push(at(references, index));
      }
      await afterBatch?.();
    }
  }

  /** A person's first saves name them. Later ones depend on the person's reference, which gives the same graph. */
  async #save(store: StoreClient, batch: readonly Save[]): Promise<Reference[]> {
    const life = this.#life;
    const items = batch.map((save) => {
      const person = this.#people.get(save.person);
      const tie = person ? { dependencies: [person] } : { about: [life.identifier(save.person)] };
      return { id: life.id(save), content: life.payload(save), ...tie };
    });
    const { id, content, ...options } = at(items, 0);
    const references = items.length > 1 ? await store.saveMany(items) : [await store.save(id, content, options)];
    for (const [index, { person }] of batch.entries()) {
      if (this.#people.has(person)) continue;
      this.#people.set(person, at((await store.read(at(references, index))).dependencies, 0));
    }
    return references;
  }

  async #noteCleanup({ ctx, idle }: LocalRuntime): Promise<void> {
    if ((await openRequestIds(ctx, STORE)).length === 0) return;
    const tail = await ctx.content.list(tailRoot(liveSite(ctx, await enter(ctx, STORE))));
    await idle();
    const made = await ctx.content.list(poolKey(STORE, (await enter(ctx, STORE)).image.name, ""));
    this.growth.cleanups++;
    this.growth.cleanupBytes += sum(made, ({ size }) => size);
    this.growth.longestTail = Math.max(this.growth.longestTail, tail.length);
  }
}

const packTail = (store: StoreClient, life: Life, stage: number): Promise<unknown> =>
  store.forget({ subject: life.identifier(at(life.longLived(stage), 0)) }, { approve: true });

/** A data folder for each size, named by it. In each, one erasure has packed whatever tail the store had then. */
export function agedStores(rig: Rig, life: Life): Promise<{ dir: string; facts: Growth[] }> {
  return rig.input(life.name, async (dir) => {
    const growing = join(dir, "growing");
    const grower = new Grower(life);
    const facts: Growth[] = [];
    for (const [stage, size] of life.sizes.entries()) {
      await grower.grow(growing, stage);
      facts.push(structuredClone(grower.growth));
      const home = await copyHome(rig, growing, folderHome(join(dir, String(size))));
      await withClient(home, (client) => packTail(client.store(STORE), life, stage));
      note(`Aged to ${size} revisions`, new Date().toLocaleTimeString());
    }
    rmSync(growing, { recursive: true });
    return facts;
  });
}

/** The data folder `home`, in which a build of version 0.1 has lived the same life up to one size. */
export function releasedStore(
  rig: Rig,
  life: Life,
  stage: number,
  build: string,
): Promise<{ dir: string; facts: Growth }> {
  return rig.input(`released-${life.name}-at-${at(life.sizes, stage)}`, (dir) =>
    withClient(usingBuild(folderHome(join(dir, "home")), build), async (client) => {
      const grower = new Grower(life);
      for (let each = 0; each <= stage; each++) await grower.saveUntil(client.store(STORE), each);
      await packTail(client.store(STORE), life, stage);
      return grower.growth;
    }),
  );
}

/** A repository for each size, named by it, with one snapshot of the same payloads as files named by id. */
export async function resticRepositories(rig: Rig, life: Life): Promise<string> {
  const made = await rig.input(`restic-${life.name}`, async (dir) => {
    const files = join(dir, "files");
    for (const [stage, size] of life.sizes.entries()) {
      for (const save of life.savesUntil(stage)) {
        const path = join(files, life.id(save));
        if (save.step === 0) mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, life.payload(save));
      }
      await new Restic(rig, "folder", join(dir, String(size))).backUp(files);
    }
    rmSync(files, { recursive: true });
    return null;
  });
  return made.dir;
}
