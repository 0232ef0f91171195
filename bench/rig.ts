import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import type { Client, ConnectOptions } from "../lib/index.ts";
import { bundle } from "../scripts/build.ts";
import { startMinio } from "../scripts/emulators.ts";
import { NODE_BUNDLE } from "../scripts/node-bundle.ts";
import { duration, note } from "./report.ts";

export type Env = Readonly<Record<string, string>>;
type Minio = Awaited<ReturnType<typeof startMinio>>;
export const BACKENDS = ["folder", "MinIO"] as const;
export type Backend = (typeof BACKENDS)[number];

/** A data folder, and the environment that opens it. */
export interface Home {
  readonly dir: string;
  readonly env: Env;
}

export const STORE = "bench";

export const folderHome = (dir: string): Home => ({ dir, env: { FORGETGATE_HOME: dir } });

const BUILT = fileURLToPath(new URL("../.cache/bench", import.meta.url));
export const CLI: string = join(BUILT, "forgetgate.js");

/** The programs of this folder that run in a process of their own. */
const PROCESSES = ["previews-process", "probe-process", "limit-process"] as const;

export async function run(program: string, args: readonly string[], env: Env = {}): Promise<string> {
  const options = { env: { ...process.env, ...env }, maxBuffer: 2 ** 30 };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** Runs one of those programs on a task, and gives what it reports. Its caches are cold and its memory is its own. */
export async function inOwnProcess<Report>(
  rig: Rig,
  name: (typeof PROCESSES)[number],
  home: Home,
  task: unknown,
): Promise<Report> {
  const file = rig.path();
  writeFileSync(file, JSON.stringify(task));
  await run("sync", []);
  const program = join(BUILT, "processes", `${name}.js`);
  // A child's peak memory starts at its parent's, so a small shell stands between.
  return JSON.parse(await run("sh", ["-c", '"$@"; exit', "sh", process.execPath, program, file], home.env));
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
export function builtPackage(folder: string = BUILT): Promise<typeof import("../lib/index.ts")> {
  return import(join(folder, "index.js"));
}

/** The same home, opened by another build of the package. */
export const usingBuild = ({ dir, env }: Home, build: string): Home => ({ dir, env: { ...env, BENCH_BUILD: build } });

export function builtLangGraph(): Promise<typeof import("../lib/langgraph/index.ts")> {
  return import(join(BUILT, "langgraph.js"));
}

export async function withClient<T>(
  { dir, env }: Home,
  work: (client: Client) => Promise<T>,
  options?: ConnectOptions,
): Promise<T> {
  const outside = process.env;
  process.env = { ...outside, ...env };
  const client = await (await builtPackage(env.BENCH_BUILD)).connect(dir, options).finally(() => {
    process.env = outside;
  });
  return work(client).finally(client.close);
}

/** A fresh MinIO and scratch folder for each scenario, so that none inherits another's state. */
export class Rig {
  readonly minio: Minio;
  readonly #scratch: string;
  readonly #inputs: string;

  private constructor(minio: Minio, keep: string | undefined) {
    this.minio = minio;
    if (keep) mkdirSync(keep, { recursive: true });
    // Copies of the inputs are hard links, so they must lie on the same disk.
    this.#scratch = mkdtempSync(join(keep ?? tmpdir(), "forgetgate-bench-"));
    this.#inputs = keep ?? this.#scratch;
  }

  static async build(): Promise<void> {
    await bundle(BUILT);
    await build({
      ...NODE_BUNDLE,
      entryPoints: PROCESSES.map((name) => `bench/${name}.ts`),
      outdir: join(BUILT, "processes"),
      packages: "external",
    });
  }

  static async use(scenario: (rig: Rig) => Promise<void>, keep?: string): Promise<void> {
    const rig = new Rig(await startMinio(), keep);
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

  /** An input that is slow to make: a folder, and the facts that `make` gives. With `--keep`, it is made only once. */
  async input<Facts>(name: string, make: (dir: string) => Promise<Facts>): Promise<{ dir: string; facts: Facts }> {
    const dir = join(this.#inputs, name);
    const file = join(dir, "facts.json");
    if (!existsSync(file)) {
      rmSync(dir, { recursive: true, force: true });
      mkdirSync(dir);
      const start = performance.now();
      writeFileSync(file, JSON.stringify(await make(dir)));
      note(`Made ${name}`, duration((performance.now() - start) / 1000));
    }
    return { dir, facts: JSON.parse(readFileSync(file, "utf8")) };
  }

  /** Frees the disk of a home that has been measured. */
  discard({ dir, env }: Home): void {
    const prefix = env.FORGETGATE_S3_BUCKET_PREFIX;
    const buckets = prefix ? ["content", "backups"].map((name) => join(this.minio.dataDir, `${prefix}-${name}`)) : [];
    for (const folder of [dir, ...buckets]) rmSync(folder, { recursive: true });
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
