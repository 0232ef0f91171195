import type { Command } from "commander";
import { collect } from "../../client/calls/pages.ts";
import type { Destination, DestinationOptions, OutsideCopy } from "../../client/methods/outside.ts";
import { failed, invalid } from "../../kernel/errors/errors.ts";
import { type NamedRevision, revisions, wholeNumber } from "../input/arguments.ts";
import { readWhole } from "../input/files.ts";
import type { Session } from "../input/session.ts";
import { columns, idAtRevision, timestamp } from "../output/format.ts";
import { copyInWords } from "../output/outside-lines.ts";
import { printOutcome } from "../output/request-output.ts";

function stateOf({ kind, acknowledged, hasAcknowledged, isAwaited, failure }: Destination): string {
  if (kind === "manual") return "erased by hand";
  const trouble = failure ? `; failed at ${timestamp(failure.at)} with ${failure.code}` : "";
  const reached = hasAcknowledged ? `acknowledged up to generation ${acknowledged}` : "has acknowledged no call yet";
  return `${reached}${isAwaited ? "; later calls are taken and awaited" : ""}${trouble}`;
}

function copyRow(copy: OutsideCopy): string[] {
  return [copy.id, copy.destroyed ? `destroyed ${timestamp(copy.destroyed.at)}` : "outstanding", copyInWords(copy)];
}

async function add(
  session: Session,
  [name, destination, given]: [string, string, string?],
  { manual = false, queue, ...options }: DestinationOptions & { manual?: boolean; queue?: string },
): Promise<void> {
  if ([given !== undefined, queue !== undefined, manual].filter(Boolean).length !== 1) {
    throw invalid("usage", "Give one of a URL, --queue and --manual.");
  }
  if (manual && (options.deferred || options.identifiers))
    throw invalid("usage", "A manual destination takes no other option.");
  const url = given === "-" ? (await readWhole(given)).toString().trim() : given;
  const store = await session.store(name);
  const to = queue === undefined ? url : { queue };
  const added = await (to === undefined
    ? store.addDestination(destination)
    : store.addDestination(destination, to, options));
  session.result(added, () =>
    added.secret
      ? [`Every Forget in ${name} now calls ${destination}, and waits for it.`, `Its secret: ${added.secret}`]
      : [`Every Forget in ${name} now leaves a task to erase by hand in ${destination}.`],
  );
}

async function remove(session: Session, name: string, destination: string, { yes }: { yes?: boolean }): Promise<void> {
  if (!yes && !(await session.confirm(`Stop telling ${destination} what is forgotten in ${name}?`))) {
    throw failed("declined", "Nothing was removed.");
  }
  const copy = await (await session.store(name)).removeDestination(destination);
  session.result(copy, () => [
    `Removed ${destination}. Receipts list it as outstanding until its data is destroyed.`,
    `Then run: forgetgate copies destroyed ${name} ${copy.id}`,
  ]);
}

export function destinationCommands(program: Command, session: Session): void {
  program.commandsGroup("Outside copies:");
  const group = program.command("destinations").description("list, add and remove the systems that keep copies");

  group
    .command("list <store>", { isDefault: true })
    .description("list them, with how far each has acknowledged; `list` may be left out")
    .action(async (name: string) => {
      const all = await (await session.store(name)).destinations();
      const rows = all.map((each) => [
        each.name,
        each.origin ?? (each.queue ? `queue ${each.queue}` : "-"),
        stateOf(each),
      ]);
      session.result(all, () =>
        all.length > 0 ? columns([["NAME", "ORIGIN", "STATE"], ...rows]) : ["No destinations."],
      );
    });

  group
    .command("add <store> <name> [url]")
    .description("register one, or change its URL; a URL of - is read from standard input")
    .option("--queue <name>", "send its calls to the SQS queue that the construct gave this name")
    .option("--manual", "it cannot be called, so someone erases there by hand")
    .option("--deferred", "its answer only takes a call, and it acknowledges later")
    .option("--identifiers", "its calls also name people by the identifiers that the erasure gave")
    .action((name: string, destination: string, url: string | undefined, flags: DestinationOptions) =>
      add(session, [name, destination, url], flags),
    );

  group
    .command("acknowledge <store> <ticket>")
    .description("say that a deferred one has carried out the call with this ticket")
    .requiredOption("--count <number>", "how much it removed", wholeNumber)
    .action(async (name: string, ticket: string, report: { count: number }) => {
      await (await session.store(name)).acknowledgePurge({ ticket }, report);
      session.result({ acknowledged: true }, () => ["The call is acknowledged."]);
    });

  group
    .command("resend <store> <name>")
    .description("send a deferred one the calls that it has not acknowledged, once more")
    .action(async (name: string, destination: string) => {
      await (await session.store(name)).resendPurges(destination);
      session.result({ resent: true }, () => [
        `The calls that ${destination} has not acknowledged will be sent again.`,
      ]);
    });

  group
    .command("replay <store> <name>")
    .description("send one its calls again, after it has been put back to an older copy")
    .requiredOption("--since <mark>", "the mark that was recorded with that copy")
    .action(async (name: string, destination: string, flags: { since: string }) =>
      printOutcome(session, await (await session.store(name)).replayPurges(destination, flags)),
    );

  group
    .command("remove <store> <name>")
    .description("stop calling one, and let the requests that wait for it complete")
    .option("-y, --yes", "remove without asking")
    .action((name: string, destination: string, flags: { yes?: boolean }) => remove(session, name, destination, flags));

  program
    .command("keys")
    .description("give the opaque keys by which purge calls name revisions")
    .argument("<store>")
    .argument("<id@digest...>", "revisions, or reference strings", revisions)
    .action(async (name: string, given: NamedRevision[]) => {
      const keys = await (await session.store(name)).keysOf(given);
      session.result(keys, () => columns(given.map((each, index) => [keys[index] ?? "", idAtRevision(each)])));
    });
}

export function copyCommands(program: Command, session: Session): void {
  program.commandsGroup("Outside copies:");
  const group = program.command("copies").description("track exports, and what is left to erase by hand");
  const print = (copy: OutsideCopy): void => session.result(copy, () => columns([copyRow(copy)]));

  group
    .command("list <store>", { isDefault: true })
    .description("list the outstanding ones; `list` may be left out")
    .option("--all", "include those that are marked destroyed")
    .action(async (name: string, flags: { all?: boolean }) => {
      const copies = await collect((await session.store(name)).copies(flags));
      session.result(copies, () =>
        copies.length > 0 ? columns([["COPY", "STATE", "WHAT"], ...copies.map(copyRow)]) : ["No outstanding copies."],
      );
    });

  group
    .command("add <store>")
    .description("record a copy that you take by other means")
    .option("--digest <sha256>", "the digest of its file")
    .action(async (name: string, flags: { digest?: string }) => {
      const copy = await (await session.store(name)).recordCopy(flags);
      session.result(copy, () => [...columns([copyRow(copy)]), `Keep its mark with it: ${copy.mark}`]);
    });

  group
    .command("destroyed <store> <copy>")
    .description("state that a copy is gone, or that a task is done")
    .action(async (name: string, copy: string) => print(await (await session.store(name)).markDestroyed(copy)));
}
