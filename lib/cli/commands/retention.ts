import { type Command, InvalidArgumentError, Option } from "commander";
import type { RetentionChanges, RetentionOutlook, RetentionSettings } from "../../client/methods/retention.ts";
import { failed, invalid } from "../../kernel/errors/errors.ts";
import { DOWNLOAD_FORMATS, type DownloadFormat, downloadToFile } from "../dialogs/download.ts";
import { wholeNumber } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { count, timestamp } from "../output/format.ts";
import { checkLine, differenceLines, outlookLines, settingsLines } from "../output/retention-lines.ts";

type PrefixChanges = NonNullable<RetentionChanges["prefixes"]>;

interface SetFlags {
  readonly documents?: string;
  readonly messages?: string;
  readonly prefix?: PrefixChanges;
  readonly demo?: boolean;
  readonly yes?: boolean;
}

const orNone = (period: string): string | null => (period === "none" ? null : period);

function prefixChanges(text: string, earlier: PrefixChanges = []): PrefixChanges {
  const split = text.lastIndexOf("=");
  if (split < 0) throw new InvalidArgumentError("Expected PREFIX=PERIOD, such as chat/=90d.");
  return [...earlier, { prefix: text.slice(0, split), period: orNone(text.slice(split + 1)) }];
}

async function closingDate(text: string | undefined): Promise<number> {
  if (text === undefined) return Date.now();
  const date = (await import("luxon")).DateTime.fromISO(text, { zone: "utc" });
  if (date.isValid && /^\d{4}-\d\d-\d\d/.test(text)) return date.toMillis();
  throw invalid("invalid_time", `${text} is not a date such as 2027-03-31.`);
}

async function change(session: Session, name: string, changes: RetentionChanges, yes = false): Promise<void> {
  const confirm = (outlook: RetentionOutlook, { downloadUntil }: RetentionSettings): boolean | Promise<boolean> => {
    session.note("This lets data go sooner. With the change, as of now:", ...outlookLines(outlook));
    if (changes.closedAt && downloadUntil !== undefined) {
      session.note(
        `From ${timestamp(downloadUntil)}, finished documents and messages are redacted, with all that derives from them.`,
        `Before then, run: forgetgate retention download ${name} ${name}.zip`,
      );
    }
    return yes || session.confirm("What falls due is removed for good. Make the change?");
  };
  const result = await (await session.store(name)).setRetention(changes, { confirm });
  if (!result.applied) throw failed("declined", "Nothing was changed.");
  session.note(...differenceLines(result.changed));
  session.result(result.settings, () => settingsLines(result.settings));
}

function set(session: Session, name: string, { documents, messages, prefix, demo, yes }: SetFlags): Promise<void> {
  const changes = {
    documents: documents && orNone(documents),
    messages: messages && orNone(messages),
    prefixes: prefix,
    demo,
  };
  if (Object.values(changes).every((value) => value === undefined)) {
    throw invalid("usage", "Give --documents, --messages, --prefix, --demo or --no-demo.");
  }
  return change(session, name, changes, yes);
}

function settingCommands(retention: Command, session: Session): void {
  retention
    .command("show <store>")
    .description("show a store's periods")
    .action(async (name: string) => {
      const settings = await (await session.store(name)).retention();
      session.result(settings, () => settingsLines(settings));
    });

  retention
    .command("set <store>")
    .description("change periods, each as 30d, 18mo, 7y or none")
    .option("--documents <period>", "from when a document finished; at least a year")
    .option("--messages <period>", "from when a message was delivered")
    .option(
      "--prefix <prefix=period>",
      "from when a revision under this id prefix was saved; repeatable",
      prefixChanges,
    )
    .option("--demo", "make a store without documents a demo tenant, whose records go after a day")
    .option("--no-demo", "make it an ordinary tenant again")
    .option("-y, --yes", "shorten without asking")
    .action((name: string, flags: SetFlags) => set(session, name, flags));

  retention
    .command("close <store>")
    .description("close the account: its documents and messages fall due 30 days later")
    .option("--on <date>", "the closing date, in UTC; for one in the past, the 30 days start now")
    .option("-y, --yes", "close without asking")
    .action(async (name: string, { on, yes }: { on?: string; yes?: boolean }) =>
      change(session, name, { closedAt: await closingDate(on) }, yes),
    );

  retention
    .command("closure <store>")
    .description("show whether the account is closing; every role may ask")
    .action(async (name: string) => {
      const closure = await (await session.store(name)).closure();
      session.result({ closure }, () =>
        closure ? differenceLines([{ setting: "closure", to: closure }]) : ["The account is open."],
      );
    });

  retention
    .command("reopen <store>")
    .description("take a closure back; what was redacted stays redacted")
    .action((name: string) => change(session, name, { closedAt: null }));
}

export function retentionCommands(program: Command, session: Session): void {
  program.commandsGroup("Retention:");
  const retention = program.command("retention").description("set how long data is kept, close an account, and check");
  settingCommands(retention, session);

  retention
    .command("history <store>")
    .description("show who changed the settings, when, and to what")
    .option("--limit <number>", "how many of the newest", wholeNumber)
    .action(async (name: string, flags: { limit?: number }) => {
      const changes = await (await session.store(name)).retentionHistory(flags);
      session.result(changes, () =>
        changes.flatMap(({ at, by, settings, changed }) => [
          [`${timestamp(at)} by ${by}.`, ...differenceLines(changed)].join(" "),
          ...settingsLines(settings).map((line) => `  ${line}`),
        ]),
      );
    });

  retention
    .command("upcoming <store>")
    .description("show what is due, or falls due soon")
    .option("--days <number>", "how far ahead to look", wholeNumber, 30)
    .action(async (name: string, flags: { days: number }) => {
      const outlook = await (await session.store(name)).upcoming(flags);
      session.result(outlook, () => [`In ${count(flags.days, "day")}:`, ...outlookLines(outlook)]);
    });

  retention
    .command("download <store> <file>")
    .description("write the records, their PDFs and the artifacts to one new zip; exits with 1 if any is unreadable")
    .addOption(
      new Option(
        "--format <format>",
        "jsonl has the records alone, and is the default for .jsonl, .ndjson and .json",
      ).choices(DOWNLOAD_FORMATS),
    )
    .action((name: string, path: string, { format }: { format?: DownloadFormat }) =>
      downloadToFile(session, name, path, format),
    );

  retention
    .command("check <store>")
    .description("run the retention_in_force check and keep its signed evidence; exits with 1 if it fails")
    .action(async (name: string) => {
      const check = await (await session.store(name)).checkRetention();
      if (!check.passed) process.exitCode = EXIT_CODES.failed;
      session.result(check, () => [checkLine(check)]);
    });

  retention
    .command("checks <store>")
    .description("list past checks; --json has their signatures")
    .option("--limit <number>", "how many of the newest", wholeNumber)
    .action(async (name: string, flags: { limit?: number }) => {
      const checks = await (await session.store(name)).retentionChecks(flags);
      session.result(checks, () => checks.map(checkLine));
    });
}
