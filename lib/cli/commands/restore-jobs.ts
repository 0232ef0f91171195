import type { Command } from "commander";
import { collect } from "../../client/calls/pages.ts";
import type { RestoreStatement } from "../../features/restore-jobs/statement.ts";
import { at } from "../../kernel/common/collections.ts";
import { wholeNumber } from "../input/arguments.ts";
import { readWhole, writeNewFile } from "../input/files.ts";
import { identifiersFrom } from "../input/identifier-lines.ts";
import { KEYS_HELP, keysFrom } from "../input/public-keys.ts";
import type { Session } from "../input/session.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { count, timestamp } from "../output/format.ts";

const SINCE = ["--since <mark>", "the mark that was recorded with the copy"] as const;
const FROM = ["--from <file>", "a file with one identifier on each line, or - for standard input"] as const;

interface RecordFlags {
  readonly since: string;
  readonly through: string;
  readonly removed?: number;
  readonly out?: string;
}

async function opened(session: Session, jws: string, keysFile?: string): Promise<RestoreStatement> {
  const { verifyRestoreStatement } = await import("../../features/restore-jobs/statement.ts");
  return verifyRestoreStatement(jws, await keysFrom(session, keysFile));
}

function statementLines({ store, by, at, since, through, removed, isCurrent }: RestoreStatement): string[] {
  const amount = removed === undefined ? "" : `, and removed ${count(removed, "item")}`;
  return [
    `At ${timestamp(at)}, ${by} stated that it had applied the removals of ${store} to a restored copy${amount}.`,
    `  From mark ${since} up to mark ${through}.`,
    isCurrent ? "  Nothing had been removed since." : "  More had been removed since, which the copy may still hold.",
  ];
}

async function record(session: Session, name: string, { out, ...applied }: RecordFlags): Promise<void> {
  const signed = await (await session.store(name)).recordRestore(applied);
  if (out) await writeNewFile(out, [`${signed.jws}\n`]);
  if (!signed.isCurrent) process.exitCode = EXIT_CODES.refused;
  const statement = await opened(session, signed.jws);
  session.result({ ...signed, statement }, () => statementLines(statement));
}

export function restoreJobCommands(program: Command, session: Session): void {
  program.commandsGroup("Restore jobs:");

  program
    .command("handles <store> [who...]")
    .description("give the handles by which purge calls name people")
    .option(...FROM)
    .action(async (name: string, who: string[], { from }: { from?: string }) => {
      const identifiers = await identifiersFrom(who, from);
      const handles = await (await session.store(name)).handleOf(identifiers);
      session.result(handles, () => handles.map((handle, index) => `${handle}  ${at(identifiers, index)}`));
    });

  program
    .command("erased <store> [who...]")
    .description("print those of some people who have been erased since a mark")
    .requiredOption(...SINCE)
    .option(...FROM)
    .action(async (name: string, who: string[], { since, from }: { since: string; from?: string }) => {
      const identifiers = await identifiersFrom(who, from);
      const erased = await (await session.store(name)).erasedAmong(identifiers, { since });
      session.note(`Checked ${count(identifiers.length, "identifier")}. Erased since that mark: ${erased.length}.`);
      session.result(erased, () => erased);
    });

  program
    .command("purges <store>")
    .description("print the keys, and the handles of the people, that have been removed since a mark")
    .requiredOption(...SINCE)
    .action(async (name: string, { since }: { since: string }) => {
      const purges = await collect((await session.store(name)).purgesSince(since));
      session.result(purges, () =>
        purges.flatMap(({ keys, people }) => [
          ...keys.map((key) => `key ${key}`),
          ...people.map(({ handles }) => `person ${handles.join(" ")}`),
        ]),
      );
    });

  const restores = program.command("restores").description("record, list and verify what restore jobs have applied");

  restores
    .command("list <store>", { isDefault: true })
    .description("list their statements; `list` may be left out")
    .action(async (name: string) => {
      const signed = await collect((await session.store(name)).restores());
      const all = await Promise.all(
        signed.map(async (each) => ({ ...each, statement: await opened(session, each.jws) })),
      );
      session.result(all, () =>
        all.length > 0 ? all.flatMap(({ statement }) => statementLines(statement)) : ["No statements."],
      );
    });

  restores
    .command("record <store>")
    .description("state that a restored copy has had its removals; exits with 3 if there have been more")
    .requiredOption(...SINCE)
    .requiredOption("--through <mark>", "the newest mark that `admit` gave before the job asked what to remove")
    .option("--removed <number>", "how much the job removed", wholeNumber)
    .option("--out <file>", "write the signed statement to a new file")
    .action((name: string, flags: RecordFlags) => record(session, name, flags));

  restores
    .command("verify <file>")
    .description("check a statement's signature; exits with 2 if it does not verify")
    .option("--keys <file>", KEYS_HELP)
    .action(async (file: string, flags: { keys?: string }) => {
      const statement = await opened(session, (await readWhole(file)).toString(), flags.keys);
      session.result({ valid: true, statement }, () => ["The signature is valid.", "", ...statementLines(statement)]);
    });
}
