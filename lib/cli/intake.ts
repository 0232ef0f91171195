import type { Command } from "commander";
import type { Exported, ImportOptions, IntakeReport } from "../client/methods/transfer.ts";
import { failed } from "../core/errors.ts";
import { parseJson } from "../graft/document.ts";
import { readWhole } from "./files.ts";
import { count } from "./format.ts";
import { folderProgressOn, progressOn } from "./progress.ts";
import type { Terminal } from "./terminal.ts";

export interface IntakeFlags {
  readonly yes?: boolean;
  readonly salvage?: boolean;
  readonly dryRun?: boolean;
  readonly receipt?: string;
  readonly withoutPeople?: boolean;
}

export function withIntakeFlags(command: Command): Command {
  return command
    .option("-y, --yes", "go ahead without asking")
    .option("--salvage", "leave out what has been forgotten, in place of refusing")
    .option("--dry-run", "report what would be taken in, and leave the store as it is")
    .option("--receipt <file>", "a bundle's receipt, which the bundle must match");
}

export function intakeLines(report: IntakeReport): string[] {
  const { store, generation, dryRun, added, forgotten, orphans, divergedStreams, unreadable, dropped } = report;
  const remarks: [number, string][] = [
    [forgotten, `Left out as forgotten, or derived from it: ${count(forgotten, "object")}.`],
    [orphans, `Left out, since no revision names them: ${count(orphans, "payload")}.`],
    [divergedStreams, `Kept as they are, since the copy has another history: ${count(divergedStreams, "stream")}.`],
    [unreadable, "Some or all of the store was unreadable. What the copy lacks of that is lost."],
    [dropped, `Given up, since neither the store nor the copy has them intact: ${count(dropped, "object")}.`],
  ];
  return [
    `${dryRun ? "Would add" : "Added"} ${count(added, "object")} to ${store}, at generation ${generation}.`,
    ...remarks.flatMap(([amount, remark]) => (amount > 0 ? [remark] : [])),
  ];
}

export async function readReceipt(path: string): Promise<unknown> {
  return parseJson(await readWhole(path), `receipt in ${path}`).value;
}

/** Without `--yes`, shows a dry run and asks. */
export async function takeIn(
  terminal: Terminal,
  { yes, salvage, dryRun, receipt, withoutPeople }: IntakeFlags,
  run: (options: ImportOptions) => Promise<IntakeReport>,
): Promise<void> {
  const options: ImportOptions = {
    salvage,
    withoutPeople,
    receipt: receipt === undefined ? undefined : await readReceipt(receipt),
    onProgress: progressOn(terminal),
    onFolderProgress: folderProgressOn(terminal),
  };
  if (!yes && !dryRun) {
    terminal.note(...intakeLines(await run({ ...options, dryRun: true })));
    if (!(await terminal.confirm("Go ahead?"))) throw failed("declined", "Nothing was changed.");
  }
  const report = await run({ ...options, dryRun });
  terminal.result(report, () => intakeLines(report));
}

export function outsideCopyLines({ store, generation, manifest, copy }: Exported, directory: string): string[] {
  return [
    `Wrote generation ${generation} of ${store} to ${directory}, with manifest ${manifest}.`,
    `No Forget can reach it. It is listed as outside copy ${copy}.`,
  ];
}
