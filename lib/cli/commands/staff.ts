import type { Command } from "commander";
import { collect } from "../../client/calls/pages.ts";
import type { StaffEntry } from "../../client/methods/staff.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Session } from "../input/session.ts";
import { columns } from "../output/format.ts";

function staffTable(entries: readonly StaffEntry[]): string[] {
  if (entries.length === 0) return ["Nobody has a name."];
  const rows = entries.map(({ principal, name, source, erased }) => [
    principal,
    source ?? (erased ? "erased" : "-"),
    name ?? "-",
  ]);
  return columns([["PRINCIPAL", "FROM", "NAME"], ...rows]);
}

export function staffCommands(program: Command, session: Session): void {
  program.commandsGroup("Access:");
  const staff = program.command("staff").description("the names behind principal ids");
  const show = (entry: StaffEntry): void => session.result(entry, () => staffTable([entry]));

  staff
    .command("list")
    .description("list everyone who has a name, or had one")
    .action(async () => {
      const entries = await collect((await session.client()).staff());
      session.result(entries, () => staffTable(entries));
    });

  staff
    .command("who <principals...>")
    .description("show the names behind these ids")
    .action(async (principals: string[]) => {
      const names = await (await session.client()).staffNames(principals);
      session.result(Object.fromEntries(names), () => columns(principals.map((id) => [id, names.get(id) ?? "-"])));
    });

  staff
    .command("introduce")
    .description("record the name in your token, as signing in to the console does")
    .action(async () => show(await (await session.client()).introduce()));

  staff
    .command("name <principal> <name>")
    .description("give a principal a name, which stands before the one in their token")
    .action(async (principal: string, name: string) => show(await (await session.client()).nameStaff(principal, name)));

  staff
    .command("erase <principal>")
    .description("erase a principal's names; no sign-in records one again")
    .option("-y, --yes", "erase without asking")
    .action(async (principal: string, { yes }: { yes?: boolean }) => {
      if (!yes && !(await session.confirm("Records will show only their id from now on. Go ahead?"))) {
        throw failed("declined", "The name stays.");
      }
      show(await (await session.client()).eraseStaff(principal));
    });
}
