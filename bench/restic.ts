import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { emulatorProgram } from "../scripts/emulators.ts";
import { type Backend, type Env, quietSeconds, type Rig, run, warm } from "./rig.ts";

/** A restic repository with its default settings and its own cache. */
export class Restic {
  readonly repository: string;
  readonly #rig: Rig;
  readonly #env: Env;
  readonly #folder: string;

  constructor(rig: Rig, backend: Backend) {
    this.#rig = rig;
    const bucket = rig.name();
    this.#folder = backend === "MinIO" ? join(rig.minio.dataDir, bucket) : rig.path();
    this.repository = backend === "MinIO" ? `s3:${rig.minio.endpoint}/${bucket}` : this.#folder;
    const passwords = { RESTIC_PASSWORD: "bench", RESTIC_FROM_PASSWORD: "bench" };
    this.#env = { ...rig.minio.env, ...passwords, RESTIC_REPOSITORY: this.repository, RESTIC_CACHE_DIR: rig.path() };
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
    const stats = await run(emulatorProgram("restic"), ["stats", "latest", "--json"], this.#env);
    return JSON.parse(stats).total_file_count;
  }

  async forget(paths: readonly string[]): Promise<number> {
    const list = this.#rig.path();
    writeFileSync(list, paths.join("\n"));
    const before = await this.#files();
    await warm(this.#folder);
    const seconds = await this.time(
      ["rewrite", "--forget", "--exclude-file", list],
      ["prune", "--max-unused", "0"],
      ["check", "--read-data"],
    );
    const removed = before - (await this.#files());
    if (removed !== paths.length) throw new Error(`restic removed ${removed} files, not ${paths.length}.`);
    return seconds;
  }
}
