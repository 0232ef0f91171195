import { type Command, Option } from "commander";
import type { Purpose } from "../../client/methods/gate.ts";
import { type NamedRevision, revisions, wholeNumber } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { columns, idAtRevision } from "../output/format.ts";

const PURPOSES: readonly Purpose[] = ["read", "job", "cache", "import", "restore"];

export function gateCommands(program: Command, session: Session): void {
  program.commandsGroup("The gate:");

  program
    .command("admit <store>")
    .description("ask whether a copy may be used; exits with 3 if it may not")
    .option("--generation <number>", "the generation that the copy was taken in", wholeNumber)
    .option("--mark <mark>", "the mark that was recorded with the copy")
    .addOption(new Option("--purpose <purpose>", "what it is for").choices(PURPOSES).default("read"))
    .action(async (name: string, request: { generation?: number; mark?: string; purpose: Purpose }) => {
      const admission = await (await session.store(name)).admit(request);
      if (!admission.allow) process.exitCode = EXIT_CODES.refused;
      const next = request.mark ? `forgetgate erased ${name} --since ${request.mark} --from FILE` : undefined;
      session.result(admission, () => [
        ...(admission.allow
          ? [`Allowed: ${name} is at generation ${admission.generation}.`]
          : [
              `Denied: ${admission.reason}`,
              ...(admission.next ? [`Next: ${(admission.mark && next) ?? admission.next}`] : []),
            ]),
        ...(admission.mark ? [`The newest mark: ${admission.mark}`] : []),
      ]);
    });

  program
    .command("rebind")
    .description("say which revisions survive, and in which generation")
    .argument("<store>")
    .argument("<id@digest...>", "revisions, or reference strings", revisions)
    .action(async (name: string, given: NamedRevision[]) => {
      const results = await (await session.store(name)).rebind(given);
      const standings = results.map((each) =>
        "reference" in each ? `generation ${each.reference.generation}` : each.status,
      );
      session.result(results, () => columns(given.map((each, index) => [standings[index] ?? "", idAtRevision(each)])));
    });
}
