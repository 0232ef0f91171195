import type { Command } from "commander";
import { collect } from "../../client/calls/pages.ts";
import { storeOfRequest } from "../../forget/requests/request-id.ts";
import { repeated } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { SHOWN } from "../output/explanation-lines.ts";
import { count, idAtRevision } from "../output/format.ts";
import { progressOn } from "../output/progress.ts";
import { foundLines } from "../output/search-lines.ts";

export function findCommands(program: Command, session: Session): void {
  program.commandsGroup("Forgetting:");

  program
    .command("find <store> [text...]")
    .description("look for texts or people in every payload, id, stream name and decision")
    .option("--subject <who>", "a person, by all their identifiers; repeat it for more", repeated)
    .option("--all", `list every hit and unread record, not only the first ${SHOWN}`)
    .action(
      async (name: string, texts: string[], { subject: subjects = [], all }: { subject?: string[]; all?: true }) => {
        const found = await (await session.store(name)).find(
          { texts, subjects },
          { allUnread: all, onProgress: progressOn(session) },
        );
        session.result(found, () =>
          foundLines(found, { terms: [...texts, ...subjects], shown: all ? Infinity : SHOWN }),
        );
      },
    );

  program
    .command("hits <request>")
    .description("list what a search, or the search of a Forget, found and could not read")
    .action(async (id: string) => {
      const found = await (await session.store(storeOfRequest(id))).found(id, { allUnread: true });
      session.result(found, () => foundLines(found, { shown: Infinity }));
    });

  program
    .command("rebuildable <request>")
    .description("list the keys of what a Forget removed and could be made again, with the inputs that survive")
    .action(async (id: string) => {
      const items = await collect((await session.store(storeOfRequest(id))).rebuildable(id));
      session.result(items, () => [
        ...items.flatMap(({ key, inputs }) => [key, ...inputs.map((input) => `  ${idAtRevision(input)}`)]),
        `${count(items.length, "removed artifact")} with inputs that survive.`,
      ]);
    });
}
