import { openBase } from "../../storage/base/base-objects.ts";
import type { Descriptor, PinnedObject, Run } from "../../storage/base/descriptor.ts";
import { PinnedReader } from "../../storage/base/pinned-reader.ts";
import { allLeaves } from "../../storage/base/span-tree.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { Image, ManagedBackup } from "../../storage/journal/entry.ts";
import { poolKindOf } from "../../storage/layout.ts";
import type { PoolWriter } from "./pool-writer.ts";
import type { TreeMirror } from "./rewrite-tree.ts";

// A managed backup has the same runs as the live image, in objects of its own. Each copy names the live object that it
// came from, so the next backup can use it again and copies only what the store has written since.

/** Gives a new backup its copies of the live base's objects. */
export class BackupMirror implements TreeMirror {
  readonly earlier: PinnedReader;
  /** The earlier backup whose objects it can use again, if any. */
  readonly sharesWith: Image | undefined;
  readonly readsAll: boolean;
  readonly #pool: PoolWriter;
  readonly #earlierRuns: readonly Run[];
  readonly #live: Descriptor;
  #loose: Promise<Map<string | undefined, PinnedObject>> | undefined;

  private constructor(
    pool: PoolWriter,
    live: Descriptor,
    earlierRuns: readonly Run[],
    sharesWith: Image | undefined,
    readsAll: boolean,
  ) {
    this.earlier = new PinnedReader(pool.candidate.ctx, "backups");
    this.sharesWith = sharesWith;
    this.readsAll = readsAll;
    this.#pool = pool;
    this.#live = live;
    this.#earlierRuns = earlierRuns;
  }

  /** `newest` is the backup to share with, if there is one. */
  static async open(
    pool: PoolWriter,
    live: Descriptor,
    newest: ManagedBackup | undefined,
    { readsAll }: Pick<TreeMirror, "readsAll">,
  ): Promise<BackupMirror> {
    const { ctx, head } = pool.candidate;
    const earlier = newest && (await unlessDamaged(openBase(ctx, "backups", head.store, newest.image)));
    const runs = !earlier || earlier.descriptor.isFormer ? [] : earlier.descriptor.runs;
    return new BackupMirror(pool, live, runs, runs.length > 0 ? newest?.image : undefined, readsAll);
  }

  /** The earlier backup's copy of a run, as it was then. */
  twinOf({ name }: Run): Run | undefined {
    return this.#earlierRuns.find((run) => run.name === name);
  }

  async copyOf<Copied extends PinnedObject>(object: Copied, twins: readonly PinnedObject[] = []): Promise<Copied> {
    const { key: origin, size, sha256 } = object;
    const kind = poolKindOf(origin) ?? "pack";
    const copy =
      twins.find((twin) => twin.origin === origin) ??
      (kind === "leaf" ? undefined : (await this.#looseCopies()).get(origin));
    if (copy && this.readsAll) this.#pool.check({ bucket: "backups", key: copy.key, size, sha256 });
    return {
      ...object,
      key: copy?.key ?? this.#pool.copy(kind, { bucket: "content", key: origin, size, sha256 }),
      origin,
    };
  }

  /** The packs and large payloads of runs that the store has merged since. The merged run may have taken some over. */
  #looseCopies(): Promise<Map<string | undefined, PinnedObject>> {
    const merged = this.#earlierRuns.filter(({ name }) => !this.#live.runs.some((run) => run.name === name));
    this.#loose ??= allLeaves(
      this.earlier,
      merged.flatMap(({ table }) => table),
      { onDamage: () => {} },
    ).then((copies) => new Map(copies.map((copy) => [copy.origin, copy])));
    return this.#loose;
  }
}
