import type { Command } from "commander";
import { storeOfRequest } from "../../forget/requests/request-id.ts";
import type { ExportFlags } from "../dialogs/answer-access.ts";
import { withExportFlags } from "../input/export-flags.ts";
import { type FilingFlags, filingFrom, withFilingFlags } from "../input/filing.ts";
import type { Session } from "../input/session.ts";
import { entryLines } from "../output/register-lines.ts";

export function accessCommands(program: Command, session: Session): void {
  program.commandsGroup("People:");
  const access = program.command("access").description("people's requests for a copy of their data");

  withFilingFlags(access.command("file <store> <who>"))
    .description("enter a request in the register, to be answered by its due date")
    .action(async (name: string, who: string, flags: FilingFlags) => {
      const store = await session.store(name);
      const entry = await store.registerEntry(await store.requestAccess(who, filingFrom(flags)));
      if (!entry.askerKnown) session.note(`${name} holds nobody as ${who}. Check the spelling, and their aliases.`);
      session.result(entry, () => [...entryLines(entry), `Next: forgetgate access answer ${entry.request.id} DIR`]);
    });

  access
    .command("review <request>")
    .description("list what is also about someone else, as a file for --include-from")
    .action(async (request: string) =>
      (await import("../dialogs/answer-access.ts")).showReview(session, storeOfRequest(request), { request }),
    );

  withExportFlags(access.command("answer <request> <dir>"))
    .description("write the person's data into a new folder, and close their request")
    .action(async (request: string, dir: string, flags: ExportFlags) =>
      (await import("../dialogs/answer-access.ts")).exportToFolder(
        session,
        storeOfRequest(request),
        { request },
        dir,
        flags,
      ),
    );
}
