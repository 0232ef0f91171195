import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import type { Client, ConnectOptions } from "../lib/index.ts";
import { bundle } from "../scripts/build.ts";
import { startMinio } from "../scripts/emulators.ts";

export type Env = Readonly<Record<string, string>>;
type Minio = Awaited<ReturnType<typeof startMinio>>;
export type Backend = "MinIO" | "folder";

/** A data folder, and the environment that opens it. */
export interface Home {
  readonly dir: string;
  readonly env: Env;
}

export const STORE = "bench";

const BUILT = fileURLToPath(new URL("../.cache/bench", import.meta.url));
export const CLI: string = join(BUILT, "forgetgate.js");
export const PROBE: string = join(BUILT, "probe-process.js");

export async function run(program: string, args: readonly string[], env: Env = {}): Promise<string> {
  const options = { env: { ...process.env, ...env }, maxBuffer: 2 ** 30 };
  return (await promisify(execFile)(program, args, options)).stdout;
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Starts with no one else's writes waiting to be flushed. */
export function quietSeconds(work: () => Promise<unknown>): Promise<number> {
  execFileSync("sync");
  return seconds(work);
}

/** Some machines drop idle files from the page cache, which would favour whichever side wrote last. */
export async function warm(...folders: string[]): Promise<void> {
  for (const folder of folders) await run("sh", ["-c", 'tar cf - -C "$0" . | wc -c', folder]);
}

export const median = (samples: readonly number[]): number =>
  samples.toSorted((a, b) => a - b)[samples.length >> 1] ?? Number.NaN;

export async function medianSeconds(times: number, work: (index: number) => Promise<unknown>): Promise<number> {
  const samples: number[] = [];
  for (let index = 0; index < times; index++) samples.push(await seconds(() => work(index)));
  return median(samples);
}

/** The built package, as users load it. */
export function builtPackage(): Promise<typeof import("../lib/index.ts")> {
  return import(join(BUILT, "index.js"));
}

export async function withClient<T>(
  { dir, env }: Home,
  work: (client: Client) => Promise<T>,
  options?: ConnectOptions,
): Promise<T> {
  const outside = process.env;
  process.env = { ...outside, ...env };
  const client = await (await builtPackage()).connect(dir, options).finally(() => {
    process.env = outside;
  });
  return work(client).finally(client.close);
}

/** A fresh MinIO and scratch folder for each scenario, so that none inherits another's state. */
export class Rig {
  readonly minio: Minio;
  readonly #scratch = mkdtempSync(join(tmpdir(), "forgetgate-bench-"));

  private constructor(minio: Minio) {
    this.minio = minio;
  }

  static async build(): Promise<void> {
    await bundle(BUILT);
    await build({
      entryPoints: [fileURLToPath(new URL("probe-process.ts", import.meta.url))],
      outdir: BUILT,
      format: "esm",
    });
  }

  static async use(scenario: (rig: Rig) => Promise<void>): Promise<void> {
    const rig = new Rig(await startMinio());
    try {
      await scenario(rig);
    } finally {
      await rig.minio.stop();
      rmSync(rig.#scratch, { recursive: true });
    }
  }

  name(): string {
    return `bench-${randomBytes(4).toString("hex")}`;
  }

  path(): string {
    return join(this.#scratch, this.name());
  }

  /** Where a home's content lies on the disk. */
  contentOf({ dir, env }: Home): string {
    const prefix = env.FORGETGATE_S3_BUCKET_PREFIX;
    return prefix === undefined ? join(dir, "content") : join(this.minio.dataDir, `${prefix}-content`);
  }

  home(backend: Backend): Home {
    const dir = this.path();
    const s3: Env = backend === "MinIO" ? { ...this.minio.env, FORGETGATE_S3_BUCKET_PREFIX: this.name() } : {};
    return { dir, env: { ...s3, FORGETGATE_HOME: dir } };
  }
}

export function cli({ env }: Home, ...args: string[]): Promise<string> {
  return run(process.execPath, [CLI, ...args], env);
}
