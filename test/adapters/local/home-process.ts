import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratchFolder } from "../../support/scratch.ts";

export const HOME_OWNER = ["--import", "tsx", join(import.meta.dirname, "home-owner.ts")];

/** Opens a home in a process whose AWS files are pipes with no writer: reading one would hang it. */
export function openWithoutAwsFiles(dir: string, env: Readonly<Record<string, string>> = {}) {
  const pipe = join(scratchFolder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  return promisify(execFile)(process.execPath, [...HOME_OWNER, dir], {
    env: { AWS_CONFIG_FILE: pipe, AWS_SHARED_CREDENTIALS_FILE: pipe, AWS_EC2_METADATA_DISABLED: "true", ...env },
    timeout: 40_000,
    killSignal: "SIGKILL",
  });
}
