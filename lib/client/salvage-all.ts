import { readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { parseInput, parseJsonInput } from "../app/api/definition/parse.ts";
import { LATEST } from "../features/backups/backup-id.ts";
import { unlessMissing, unreadableFile } from "../kernel/errors/errno.ts";
import { codeOf, type ForgetgateError, hasCode, invalid } from "../kernel/errors/errors.ts";
import { imagesRoot } from "../storage/layout.ts";
import type { Client } from "./client.ts";
import type { BackupMethods } from "./methods/backups.ts";
import { type IntakeReport, wouldGiveUp } from "./transfer/intake-report.ts";

export interface SalvageOptions {
  /** A folder with one bundle for each store, named after it. Default: each store's newest undamaged backup. */
  readonly from?: string;
  readonly dryRun?: boolean;
  /** The keys of unreadable stored objects that may be deleted, in any of the stores. */
  readonly giveUp?: readonly string[];
  /** Notes the stores that are done, so that a second run goes on from there. It is removed once none has failed. */
  readonly progressFile: string;
  readonly onStore?: (outcome: SalvageOutcome) => void;
}

export type SalvageOutcome = { readonly store: string } & (
  | { readonly status: "salvaged"; readonly report: IntakeReport }
  | { readonly status: "done-before" | "no-backup" }
  | { readonly status: "failed"; readonly code: string; readonly message: string; readonly next?: string }
);

const progress = z.strictObject({ format: z.literal(1), source: z.string(), done: z.array(z.string()) });

async function doneBefore(file: string, source: string): Promise<string[]> {
  const bytes = await unlessMissing(readFile(file));
  const noted = bytes && parseInput(progress, parseJsonInput(bytes, file), file);
  return noted?.source === source ? noted.done : [];
}

async function bundlesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((cause: Error) => {
    throw unreadableFile(folder, cause);
  });
  const names = entries.filter((entry) => !entry.isFile()).map(({ name }) => name);
  if (names.length > 0 && !entries.some(({ name }) => name === "bundle.json")) return names.sort();
  throw invalid("invalid_input", `${folder} must hold one bundle for each store, named after it.`);
}

/** The newest backup that is not damaged, or else the newest of all, whose restore then says what is wrong. */
async function bestBackup(store: BackupMethods): Promise<string> {
  const { backups } = await store.backups({ examine: true });
  return backups.find(({ condition }) => condition !== "damaged")?.id ?? LATEST;
}

/** Salvages one store after another. A store that fails holds up no other. */
export async function salvageAll(client: Client, options: SalvageOptions): Promise<SalvageOutcome[]> {
  const { from, dryRun, progressFile, onStore } = options;
  const source = from === undefined ? LATEST : resolve(from);
  const done = new Set(await doneBefore(progressFile, source));
  const salvage = async (name: string): Promise<SalvageOutcome> => {
    const store = client.store(name);
    // Check a store that is noted as done, since the progress file may be left from an earlier loss.
    if (done.has(name) && (await store.check()).intact) return { store: name, status: "done-before" };
    const giveUp = options.giveUp?.filter((key) => key.startsWith(imagesRoot(name)));
    const report = await (from === undefined
      ? store.restore(await bestBackup(store), { salvage: true, dryRun, giveUp })
      : store.restoreFrom(join(from, name), { salvage: true, dryRun, giveUp }));
    const obstacle = wouldGiveUp(report);
    if (obstacle) throw obstacle;
    return { store: name, status: "salvaged", report };
  };
  const outcomes: SalvageOutcome[] = [];
  for (const store of from === undefined ? await client.stores() : await bundlesIn(from)) {
    const outcome = await salvage(store).catch(
      (error: unknown): SalvageOutcome =>
        hasCode(error, "no_backup")
          ? { store, status: "no-backup" }
          : {
              store,
              status: "failed",
              code: codeOf(error),
              message: (error as Error).message,
              next: (error as ForgetgateError).next,
            },
    );
    if (outcome.status === "salvaged" && !dryRun) {
      await writeFile(`${progressFile}.new`, JSON.stringify({ format: 1, source, done: [...done.add(store)] }));
      await rename(`${progressFile}.new`, progressFile);
    }
    outcomes.push(outcome);
    onStore?.(outcome);
  }
  if (!dryRun && outcomes.every(({ status }) => status !== "failed")) await rm(progressFile, { force: true });
  return outcomes;
}
