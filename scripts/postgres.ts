import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { condaEnvironment, TOOLS_DIR } from "./conda.ts";
import { freePort } from "./emulators.ts";

const USER = "forgetgate";
const SETTINGS = { listen_addresses: "127.0.0.1", unix_socket_directories: "", fsync: "on", synchronous_commit: "on" };
const IS_ROOT = process.getuid?.() === 0;

export interface Postgres {
  /** A connection string for `pg`. */
  readonly url: string;
  readonly version: string;
  /** Variables with which `pg`, `pg_dump` and the like are found, and reach this server. */
  readonly env: Readonly<Record<string, string>>;
}

/** The folder of the PostgreSQL whose `initdb` is on the PATH, or else of conda-forge's. */
function programFolder(): string {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "initdb"))
    .find(existsSync);
  if (found) return dirname(realpathSync(found));
  // Other users cannot enter root's home.
  const dir = join(IS_ROOT ? "/var/cache/forgetgate" : TOOLS_DIR, "postgres");
  return join(condaEnvironment(dir, ["postgresql"], ["initdb", "postgres", "pg_dump", "pg_restore"]), "bin");
}

/** PostgreSQL refuses to run as root, so root lets `nobody` run it. */
function ownerOf(dir: string): { uid?: number; gid?: number } {
  if (!IS_ROOT) return {};
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const owner = { uid: id("-u"), gid: id("-g") };
  chownSync(dir, owner.uid, owner.gid);
  return owner;
}

/** Runs `work` beside a new PostgreSQL on loopback, in which every commit is durable. Its data lies in a temporary folder. */
export async function withPostgres<T>(work: (postgres: Postgres) => Promise<T>): Promise<T> {
  const programs = programFolder();
  const program = (name: string): string => join(programs, name);
  const dir = mkdtempSync(join(tmpdir(), "forgetgate-postgres-"));
  try {
    const options = { ...ownerOf(dir), cwd: dir, env: { PATH: process.env.PATH, LC_ALL: "C" } };
    const [password, port] = [randomBytes(16).toString("hex"), await freePort()];
    writeFileSync(join(dir, "password"), password);
    const access = [`--username=${USER}`, "--auth=scram-sha-256", "--pwfile=password"];
    execFileSync(program("initdb"), ["--pgdata=data", "--encoding=UTF8", "--no-sync", ...access], options);
    const version =
      execFileSync(program("postgres"), ["--version"], options)
        .toString()
        .match(/\d[\d.]*/)?.[0] ?? "";
    const settings = Object.entries({ ...SETTINGS, port }).map(([name, value]) => `--${name}=${value}`);
    const server = spawn(program("postgres"), ["-D", "data", ...settings], {
      ...options,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const closed = new Promise((resolve) => server.once("close", resolve));
    const quit = (): boolean => server.kill("SIGQUIT");
    process.once("exit", quit);
    try {
      await new Promise<void>((resolve, reject) => {
        let output = "";
        server.on("error", reject).stderr.on("data", (text) => {
          output = `${output}${text}`.slice(-4000);
          if (output.includes("ready to accept connections")) resolve();
        });
        closed.then(() => reject(new Error(`PostgreSQL did not start.\n${output}`)));
      });
      const env = {
        PATH: `${programs}${delimiter}${process.env.PATH}`,
        PGHOST: "127.0.0.1",
        PGPORT: String(port),
        PGUSER: USER,
        PGPASSWORD: password,
        PGDATABASE: "postgres",
      };
      return await work({ env, url: `postgres://${USER}:${password}@127.0.0.1:${port}/postgres`, version });
    } finally {
      process.off("exit", quit);
      quit();
      await closed;
    }
  } finally {
    rmSync(dir, { recursive: true });
  }
}
