import { type Command, InvalidArgumentError, Option } from "commander";
import type { Limits, StoreStatus } from "../../client/methods/stores.ts";
import { VERIFY_IN_WORDS } from "../../features/receipts/statements.ts";
import { repeated, wholeNumber } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { columns, count } from "../output/format.ts";

interface SettingFlags extends Partial<Pick<StoreStatus, "verify">> {
  readonly ticketPattern?: string[] | false;
}

function limitChanges(text: string, earlier: Partial<Limits> = {}): Partial<Limits> {
  const [, name, value] = /^(max\w+)=(.*)$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError("Expected NAME=NUMBER, such as maxObjects=1000000.");
  return { ...earlier, [name]: wholeNumber(value) };
}

function statusLines({ store, generation, replacing }: StoreStatus): string[] {
  return [`${store} is at generation ${generation}.${replacing ? " A replacement is under way." : ""}`];
}

function settingLines({ verify, ticketPatterns }: StoreStatus): string[] {
  const kept = ticketPatterns ? [`Tickets and case references that are kept: ${ticketPatterns.join(", ")}.`] : [];
  return [`Verify: ${verify}. ${VERIFY_IN_WORDS[verify]}.`, ...kept];
}

export function storeCommands(program: Command, session: Session): void {
  program.commandsGroup("Stores:");

  program
    .command("stores")
    .description("list the stores in which you have a role")
    .action(async () => {
      const stores = await (await session.client()).stores();
      session.result(stores, () => (stores.length > 0 ? stores : ["No stores."]));
    });

  program
    .command("create <store>")
    .description("create an empty store unless it exists")
    .action(async (name: string) => {
      const status = await (await session.store(name)).create();
      session.result(status, () => statusLines(status));
    });

  program
    .command("status <store>")
    .description("show a store's generation and settings")
    .action(async (name: string) => {
      const status = await (await session.store(name)).status();
      session.result(status, () => [...statusLines(status), ...settingLines(status)]);
    });

  program
    .command("settings <store>")
    .description("show or change a store's settings")
    .addOption(
      new Option("--verify <extent>", "what each replacement and backup reads back").choices(["written", "all"]),
    )
    .option("--ticket-pattern <pattern>", "keep tickets like DSR-#, where # is a number; repeat it for more", repeated)
    .option("--no-ticket-pattern", "keep no more tickets")
    .action(async (name: string, { verify, ticketPattern }: SettingFlags) => {
      const ticketPatterns = ticketPattern === false ? [] : ticketPattern;
      const store = await session.store(name);
      const status = await (verify || ticketPatterns ? store.configure({ verify, ticketPatterns }) : store.status());
      session.result({ verify: status.verify, ticketPatterns: status.ticketPatterns }, () => settingLines(status));
    });

  program
    .command("limits <store>")
    .description("show or change a store's limits")
    .option("--set <name=number>", "a limit to change; repeat it for more", limitChanges)
    .action(async (name: string, { set }: { set?: Partial<Limits> }) => {
      const store = await session.store(name);
      const limits = set ? await store.setLimits(set) : (await store.status()).limits;
      session.result(limits, () => columns(Object.entries(limits)));
    });

  program
    .command("manifest <store>")
    .description("show the store's Graft manifest")
    .action(async (name: string) => {
      const manifest = await (await session.store(name)).manifest();
      session.result(manifest, () => [
        `Manifest ${manifest.id}: ${count(manifest.objects.length, "object")}`,
        ...columns(manifest.objects.map(({ kind, key, size }) => [size, `${kind}/${key}`])),
      ]);
    });
}
