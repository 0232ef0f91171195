import { type Command, Option } from "commander";
import type { ExportOptions, ImportOptions, IntakeReport } from "../../client/methods/transfer.ts";
import { wouldGiveUp } from "../../client/transfer/intake-report.ts";
import { MAX_LISTED_ITEMS } from "../../forget/requests/named-item.ts";
import { failed } from "../../kernel/errors/errors.ts";
import { parseJson } from "../../kernel/graft/document.ts";
import { readWhole } from "../input/files.ts";
import { stopSignal } from "../input/stop-signal.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { count } from "../output/format.ts";
import { intakeLines } from "../output/intake-lines.ts";
import { folderProgressOn, progressOn } from "../output/progress.ts";
import type { Terminal } from "../output/terminal.ts";

export interface IntakeFlags {
  readonly yes?: boolean;
  readonly salvage?: boolean;
  readonly dryRun?: boolean;
  readonly receipt?: string;
  readonly giveUp?: readonly string[];
  readonly all?: boolean;
  readonly withoutPeople?: boolean;
}

export const giveUpOption = (): Option =>
  new Option("--give-up <key...>", "unreadable stored objects that a restore may delete; --dry-run lists them");

export const omitLostOption = (): Option =>
  new Option("--omit-lost", "leave out what is lost and all that needs it, in place of refusing");

/** An export that is interrupted deletes what it has written, which no Forget could reach. */
export function exportOptions(terminal: Terminal, omitLost: boolean | undefined): ExportOptions {
  const stopped = new AbortController();
  void stopSignal().then(() => stopped.abort(failed("cancelled", "It was interrupted, and has left nothing behind.")));
  return { omitLost, signal: stopped.signal, onFolderProgress: folderProgressOn(terminal) };
}

export function withIntakeFlags(command: Command): Command {
  return command
    .option("-y, --yes", "go ahead without asking")
    .option("--salvage", "leave out what has been forgotten, in place of refusing")
    .option("--dry-run", "report what would be taken in, and leave the store as it is")
    .option("--receipt <file>", "a bundle's receipt, which the bundle must match")
    .addOption(giveUpOption())
    .option("--all", `name up to ${MAX_LISTED_ITEMS.toLocaleString("en")} items in each list`);
}

export async function readReceipt(path: string): Promise<unknown> {
  return parseJson(await readWhole(path), `receipt in ${path}`).value;
}

/** Shows a dry run and asks. Gives the objects that were shown as ones to give up. */
async function agreedGiveUps(terminal: Terminal, shown: IntakeReport, all: boolean | undefined): Promise<string[]> {
  terminal.note(...intakeLines(shown, all));
  const keys = [...shown.items.givenUp, ...shown.items.unapproved];
  const question =
    keys.length > 0 ? `Delete ${count(keys.length, "unreadable object")} for good, and go ahead?` : "Go ahead?";
  if (!(await terminal.confirm(question))) throw failed("declined", "Nothing was changed.");
  return keys;
}

/** `--yes` gives nothing up: only `--give-up` does, or an answer to a question that names the objects. */
export async function takeIn(
  terminal: Terminal,
  { yes, dryRun, receipt, all, salvage, giveUp, withoutPeople }: IntakeFlags,
  run: (options: ImportOptions) => Promise<IntakeReport>,
): Promise<void> {
  const options: ImportOptions = {
    salvage,
    giveUp,
    withoutPeople,
    limit: all ? MAX_LISTED_ITEMS : undefined,
    receipt: receipt === undefined ? undefined : await readReceipt(receipt),
    onProgress: progressOn(terminal),
    onFolderProgress: folderProgressOn(terminal),
  };
  const agreed = yes || dryRun ? giveUp : await agreedGiveUps(terminal, await run({ ...options, dryRun: true }), all);
  const report = await run({ ...options, dryRun, giveUp: agreed });
  const obstacle = wouldGiveUp(report);
  if (obstacle) process.exitCode = EXIT_CODES[obstacle.category];
  terminal.result(report, () => [
    ...intakeLines(report, all),
    ...(obstacle ? ["Next: a run is refused (would_give_up) until --give-up names those keys."] : []),
  ]);
}
