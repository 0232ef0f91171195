import { Command, CommanderError, Option } from "commander";
import { VERSION } from "../kernel/common/version.ts";
import { ForgetgateError, failed, invalid } from "../kernel/errors/errors.ts";
import * as commands from "./commands/index.ts";
import { type GlobalOptions, Session } from "./input/session.ts";
import { EXIT_CODES } from "./output/exit-codes.ts";

/** Names of commands, at any depth, that only look into a store. */
const LOOK_UPS =
  /^(read|list|show|latest|lineage|preview|review|status|settings|scrub|manifest|requests?|streams|history|recall)$/;

function createProgram(): Command {
  return new Command("forgetgate")
    .description("Permanent, provable deletion for applications that keep derived data.")
    .version(VERSION)
    .addOption(new Option("--home <dir>", "the local data folder").env("FORGETGATE_HOME").default(".forgetgate"))
    .addOption(new Option("--url <url>", "a server or deployment, in place of the folder").env("FORGETGATE_URL"))
    .addOption(new Option("--token <token>", "a bearer token").env("FORGETGATE_TOKEN"))
    .option("--iam", "sign calls with AWS credentials")
    .option("--json", "print one JSON value on stdout, for errors too")
    .addHelpText("after", "\nExit codes: 0 done, 1 failed, 2 bad input, 3 refused by the gate.")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
}

function asForgetgateError(error: unknown): ForgetgateError {
  if (error instanceof ForgetgateError) return error;
  if (!(error instanceof CommanderError))
    return failed("internal", error instanceof Error ? error.message : `${error}`);
  const message = error.code === "commander.help" ? "a command is needed" : error.message.replace(/^error: /, "");
  return invalid("usage", message.replace("\n(Did you", " (Did you"), { next: "Add --help to see the usage." });
}

function report(session: Session, error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const { category, code, message, next } = asForgetgateError(error);
  if (session.json) session.result({ error: { category, code, message, next } }, () => []);
  session.note(`forgetgate: ${message}`, ...(next ? [`Next: ${next}`] : []));
  if (process.env.FORGETGATE_DEBUG) console.error(error);
  return EXIT_CODES[category];
}

/** Runs one command. A command that prints a result and still is not a success sets `process.exitCode` itself. */
export async function main(argv: readonly string[]): Promise<void> {
  const program = createProgram();
  const session = new Session(() => program.opts<GlobalOptions>());
  for (const register of Object.values(commands)) register(program.commandsGroup("Commands:"), session);
  program.hook("preAction", (_, command) => {
    session.makesHome = !LOOK_UPS.test(command.name());
  });
  try {
    await program.parseAsync(argv, { from: "user" });
  } catch (error) {
    process.exitCode = report(session, error);
  } finally {
    await session.close();
  }
}
