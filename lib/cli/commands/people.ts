import { type Command, Option } from "commander";
import { collect } from "../../client/calls/pages.ts";
import { HIDDEN_CHOICES } from "../../features/people-list/options.ts";
import { parseRows } from "../../features/people-list/row-numbers.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { ExportFlags } from "../dialogs/answer-access.ts";
import type { EraseFlags } from "../dialogs/erase.ts";
import { repeated } from "../input/arguments.ts";
import { withExportFlags } from "../input/export-flags.ts";
import { withFilingFlags } from "../input/filing.ts";
import { withSearchFlags } from "../input/search-flags.ts";
import type { Session } from "../input/session.ts";
import { verifyOption } from "../input/verify-flag.ts";
import { columns, marked, timestamp } from "../output/format.ts";
import { hitsLeftLines, standingLines } from "../output/not-found.ts";
import { registerTable } from "../output/register-lines.ts";
import { unattributedLines } from "../output/request-output.ts";
import { addPeopleChanges } from "./people-changes.ts";

async function erase(session: Session, name: string | undefined, flags: EraseFlags): Promise<void> {
  if ((name === undefined) !== (flags.allStores === true)) throw invalid("usage", "Give a store, or --all-stores.");
  if (flags.wherePresent && !flags.allStores) throw invalid("usage", "--where-present goes with --all-stores.");
  if (flags.subjects === undefined && !flags.subject) throw invalid("usage", "Give --subjects FILE or --subject WHO.");
  if (flags.subjects === undefined && (flags.skipRows || flags.takeRows || flags.hidden)) {
    throw invalid("usage", "--skip-rows, --take-rows and --hidden go with --subjects FILE.");
  }
  return name === undefined
    ? (await import("../dialogs/erase-everywhere.ts")).eraseEverywhere(session, flags)
    : (await import("../dialogs/erase.ts")).eraseInStore(session, name, flags);
}

/** Commander keeps only the last of a repeated option, which would drop a whole list. */
function once(file: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw invalid("usage", "Give --subjects once, with one file.");
  return file;
}

const rowNumbers = (text: string, earlier: readonly number[] = []): number[] => [...earlier, ...parseRows(text)];

export function eraseCommand(program: Command, session: Session): void {
  program.commandsGroup("People:");

  withFilingFlags(withSearchFlags(program.command("erase [store]")))
    .description("erase people and all that derives from their data, in one replacement")
    .option("--subjects <file>", "a list of people, as CSV or xlsx", once)
    .option("--subject <who>", "one person; repeat it for more", repeated)
    .option("--column <header|letter|number>", "default: the only column with email addresses")
    .option("--sheet <name>", "default: the only sheet with people")
    .option("--encoding <name>", "of a text file; default: utf-8")
    .option("--skip-rows <rows>", "leave these rows of the list out, such as 2,7-9", rowNumbers)
    .option("--take-rows <rows>", "read these rows as people, although they would be refused", rowNumbers)
    .addOption(
      new Option("--hidden <choice>", "for hidden or filtered rows, columns and sheets").choices(HIDDEN_CHOICES),
    )
    .option("--dry-run", "show what would happen, and change nothing")
    .option("-y, --yes", "approve without asking")
    .option("--request-only", "make the request and leave it for an approver")
    .addOption(
      new Option("--all-stores", "one person, in every store").conflicts(["subjects", "search", "searchFor", "addHit"]),
    )
    .option("--where-present", "with --all-stores: skip stores that do not know the person")
    .addOption(verifyOption())
    .action((name: string | undefined, flags: EraseFlags) => erase(session, name, flags));
}

export function peopleCommands(program: Command, session: Session): void {
  program.commandsGroup("People:");
  const people = program
    .command("people")
    .description("aliases, merges, signing up again, and what is held about a person");

  people
    .command("show <store> <who>")
    .description("say whether a person is known, was erased or was not found, and by which request")
    .action(async (name: string, who: string) => {
      const history = await (await session.store(name)).person(who);
      session.result(history, () => [
        ...standingLines(name, who, history.status),
        ...hitsLeftLines(history),
        ...registerTable(history.entries),
        ...history.entries.flatMap(({ request }) => unattributedLines(request)),
      ]);
    });

  addPeopleChanges(people, session);

  withFilingFlags(withExportFlags(people.command("export <store> <who> <dir>")))
    .description("write what is held about a person into a new folder, which answers their open access request")
    .option("--request <request>", "the access request that it answers; default: their oldest open one")
    .action(async (name: string, who: string, dir: string, flags: ExportFlags & { request?: string }) => {
      const { exportToFolder } = await import("../dialogs/answer-access.ts");
      await exportToFolder(session, name, { who, request: flags.request }, dir, flags);
    });

  people
    .command("unattributed <store>")
    .description("list the revisions with no path to any person, which no erasure of a person reaches")
    .action(async (name: string) => {
      const items = await collect((await session.store(name)).unattributed());
      const rows = items.map((item) => [timestamp(item.savedAt), item.size, marked(item)]);
      session.result(items, () =>
        rows.length > 0
          ? [
              ...columns([["SAVED", "BYTES", "REVISION"], ...rows]),
              `To link one to a person: forgetgate people attribute ${name} REVISION WHO`,
            ]
          : ["No unattributed revisions."],
      );
    });
}
