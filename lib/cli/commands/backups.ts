import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import type { Backups } from "../../client/methods/backups.ts";
import type { SalvageOutcome } from "../../client/salvage-all.ts";
import { LATEST, parseBackupId } from "../../features/backups/backup-id.ts";
import { partialReadingLines } from "../../features/receipts/statements.ts";
import { failed, invalid } from "../../kernel/errors/errors.ts";
import {
  exportOptions,
  giveUpOption,
  type IntakeFlags,
  omitLostOption,
  readReceipt,
  takeIn,
  withIntakeFlags,
} from "../dialogs/intake.ts";
import type { Session } from "../input/session.ts";
import { type VerifyFlag, verifyOption } from "../input/verify-flag.ts";
import { columns, count, timestamp } from "../output/format.ts";
import { intakeLines, outsideCopyLines } from "../output/intake-lines.ts";
import { folderProgressOn, progressOn } from "../output/progress.ts";

/** Commander turns a parser's `null` into text, so "never" stays a word until the action. */
function hours(text: string): number | "never" {
  if (text === "never") return text;
  const [, amount, unit] = /^([1-9]\d{0,3})([hd])$/.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("Expected hours or days, such as 6h or 1d, or never.");
  return Number(amount) * (unit === "d" ? 24 : 1);
}

function backupLines({ backups, everyHours }: Backups): string[] {
  const rows = backups.map(({ id, at, generation, objects, condition }) => [
    id,
    timestamp(at),
    `generation ${generation}`,
    count(objects, "object"),
    condition,
  ]);
  return [
    ...(rows.length > 0 ? columns(rows) : ["No managed backups."]),
    everyHours === null ? "None is scheduled." : `One is made every ${count(everyHours, "hour")}.`,
  ];
}

function outcomeLines(outcome: SalvageOutcome): string[] {
  if (outcome.status === "salvaged") return intakeLines(outcome.report);
  if (outcome.status === "failed") {
    return [`${outcome.store} failed: ${outcome.message}`, ...(outcome.next ? [`  Next: ${outcome.next}`] : [])];
  }
  return [`${outcome.store} ${outcome.status === "no-backup" ? "has no managed backup" : "was salvaged before"}.`];
}

interface SalvageFlags extends Pick<IntakeFlags, "yes" | "dryRun" | "giveUp"> {
  readonly from?: string;
  readonly progress: string;
}

async function salvage(session: Session, flags: SalvageFlags): Promise<void> {
  const { from, yes, dryRun, giveUp, progress: progressFile } = flags;
  if (!yes && !dryRun && !(await session.confirm("Salvage every store? --dry-run shows what that would do."))) {
    throw failed("declined", "Nothing was changed.");
  }
  const { salvageAll } = await import("../../client/salvage-all.ts");
  const onStore = (outcome: SalvageOutcome): void => session.note(...outcomeLines(outcome));
  const outcomes = await salvageAll(await session.client(), { from, dryRun, giveUp, progressFile, onStore });
  const having = (...statuses: string[]): number => outcomes.filter(({ status }) => statuses.includes(status)).length;
  if (having("failed") > 0) process.exitCode = 1;
  session.result(outcomes, () => [
    `${dryRun ? "Would salvage" : "Salvaged"} ${having("salvaged", "done-before")} of ${count(outcomes.length, "store")}.`,
    ...(having("failed") > 0 ? ["Next: mend the causes above and run this again. It goes on with those left."] : []),
  ]);
}

export function backupCommands(program: Command, session: Session): void {
  program.commandsGroup("Backups and recovery:");

  program
    .command("backup <store>")
    .description("make a managed backup, or write a Graft bundle")
    .option("--to <dir>", "write a bundle there, which no Forget can reach")
    .addOption(omitLostOption())
    .addOption(verifyOption().conflicts("to"))
    .action(async (name: string, { to, omitLost, verify }: VerifyFlag & { to?: string; omitLost?: boolean }) => {
      if (omitLost && to === undefined)
        throw invalid("usage", "--omit-lost goes with --to. A managed backup omits nothing.");
      const store = await session.store(name);
      if (to !== undefined) {
        const bundle = await store.backupTo(to, exportOptions(session, omitLost));
        return session.result(bundle, () => outsideCopyLines(bundle, to));
      }
      const backup = await store.backup({ verify, onProgress: progressOn(session) });
      const partial = partialReadingLines(backup.request.results.at(-1)?.verified);
      const state = partial.length > 0 ? "made" : "verified";
      session.result(backup, () => [
        `Backup ${backup.id} is ${state}: ${count(backup.objects, "object")}.`,
        ...(backup.condition === "has-losses"
          ? [`Some are stubs of lost records: forgetgate check ${name} --backup ${backup.id}`]
          : []),
        ...partial,
      ]);
    });

  program
    .command("backups <store>")
    .description("list a store's managed backups, or schedule them")
    .option("--every <interval>", "such as 6h or 1d, or never", hours)
    .action(async (name: string, { every }: { every?: number | "never" }) => {
      const store = await session.store(name);
      if (every !== undefined) await store.scheduleBackups(every === "never" ? null : every);
      const backups = await store.backups();
      session.result(backups, () => backupLines(backups));
    });

  withIntakeFlags(program.command("restore <store>"))
    .description("add what a backup holds to its store, and repair what is damaged")
    .requiredOption("--from <source>", `a bundle's folder, a managed backup's id, or ${LATEST}`)
    .action(async (name: string, { from, ...flags }: IntakeFlags & { from: string }) => {
      const isManaged = from === LATEST || (parseBackupId(from) !== undefined && !existsSync(from));
      if (isManaged && flags.receipt) throw invalid("usage", "Only a bundle has a receipt.");
      const store = await session.store(name);
      await takeIn(session, flags, (options) => (isManaged ? store.restore : store.restoreFrom)(from, options));
    });

  program
    .command("salvage")
    .description("restore every store, leaving out what has been forgotten; run it again to resume")
    .option("--from <dir>", "a folder of bundles named after their stores, in place of managed backups")
    .option("-y, --yes", "go ahead without asking")
    .option("--dry-run", "report what would be taken in, and leave the stores as they are")
    .addOption(giveUpOption())
    .option("--progress <file>", "where to note the stores that are done", "forgetgate-salvage.json")
    .action((flags: SalvageFlags) => salvage(session, flags));

  program
    .command("verify-bundle <dir>")
    .description("check every byte of a Graft bundle; it needs no store")
    .option("--receipt <file>", "the receipt that the bundle must match")
    .action(async (directory: string, flags: { receipt?: string }) => {
      const { verifyBundle } = await import("../../kernel/graft/bundle.ts");
      const given = flags.receipt === undefined ? undefined : await readReceipt(flags.receipt);
      const { receipt, folder } = await verifyBundle(directory, {
        receipt: given,
        onProgress: folderProgressOn(session),
      });
      session.result(receipt, () => [
        `Bundle ${receipt.id} ${given ? "matches its receipt" : "agrees with itself"}.`,
        `It holds ${count(folder.objectCount, "object")} of ${receipt.scope}, generation ${receipt.generation}.`,
      ]);
    });
}
