import { rmSync } from "node:fs";
import { join } from "node:path";
import { emulatorProgram } from "../scripts/emulators.ts";
import { linkFiles, uploadFiles } from "./buckets.ts";
import { type Backend, type Env, quietSeconds, type Rig, run, warm } from "./rig.ts";

/** A restic repository with its default settings and its own cache. */
export class Restic {
  readonly repository: string;
  readonly #env: Env;
  /** Where it lies on the disk. */
  readonly #folder: string;

  /** In a folder, `dir` gets the repository and its cache. On MinIO it gets only the cache. */
  constructor(rig: Rig, backend: Backend, dir = rig.path(), bucket = rig.name()) {
    this.#folder = backend === "MinIO" ? join(rig.minio.dataDir, bucket) : join(dir, "repository");
    this.repository = backend === "MinIO" ? `s3:${rig.minio.endpoint}/${bucket}` : this.#folder;
    const passwords = { RESTIC_PASSWORD: "bench", RESTIC_FROM_PASSWORD: "bench" };
    this.#env = {
      ...rig.minio.env,
      ...passwords,
      RESTIC_REPOSITORY: this.repository,
      RESTIC_CACHE_DIR: join(dir, "cache"),
    };
  }

  /** A copy of the repository and the warm cache in `from`. */
  static async copyOf(rig: Rig, backend: Backend, from: string): Promise<Restic> {
    const [dir, bucket] = [rig.path(), rig.name()];
    if (backend === "folder") await linkFiles(from, dir);
    else
      await Promise.all([
        linkFiles(join(from, "cache"), join(dir, "cache")),
        uploadFiles(rig, join(from, "repository"), bucket),
      ]);
    const restic = new Restic(rig, backend, dir, bucket);
    await warm(restic.#folder);
    return restic;
  }

  /** The seconds that the commands take together. */
  time(...commands: string[][]): Promise<number> {
    return quietSeconds(async () => {
      for (const args of commands) await run(emulatorProgram("restic"), ["--quiet", ...args], this.#env);
    });
  }

  async backUp(folder: string): Promise<number> {
    await this.time(["init"]);
    return this.time(["backup", folder]);
  }

  async #files(): Promise<number> {
    const [snapshot] = JSON.parse(await run(emulatorProgram("restic"), ["snapshots", "--json"], this.#env));
    return snapshot.summary.total_files_processed;
  }

  /** Removes the folder with this name, which must hold that many files. */
  async forget(folder: string, files: number): Promise<number> {
    const before = await this.#files();
    const seconds = await this.time(["rewrite", "--forget", "--exclude", folder], ["prune", "--max-unused", "0"]);
    const removed = before - (await this.#files());
    if (removed !== files) throw new Error(`restic removed ${removed} files, not ${files}.`);
    return seconds;
  }

  discard(): void {
    rmSync(this.#folder, { recursive: true });
  }
}
