import type { Command } from "commander";
import { exportOptions, type IntakeFlags, omitLostOption, takeIn, withIntakeFlags } from "../dialogs/intake.ts";
import type { Session } from "../input/session.ts";
import { outsideCopyLines } from "../output/intake-lines.ts";

export function transferCommands(program: Command, session: Session): void {
  program.commandsGroup("Graft folders:");

  withIntakeFlags(program.command("import <store> <dir>"))
    .description("add a Graft store folder or bundle to a store, which may be new")
    .option("--without-people", "take a lost store's artifacts in as unattributed, and leave its signed records out")
    .action(async (name: string, directory: string, flags: IntakeFlags) => {
      const store = await session.store(name);
      await takeIn(session, flags, (options) => store.import(directory, options));
    });

  program
    .command("export <store> <dir>")
    .description("write a store as a Graft store folder")
    .addOption(omitLostOption())
    .action(async (name: string, directory: string, { omitLost }: { omitLost?: boolean }) => {
      const store = await session.store(name);
      const exported = await store.export(directory, exportOptions(session, omitLost));
      session.result(exported, () => outsideCopyLines(exported, directory));
    });
}
