import { type Command, Option } from "commander";
import { collect } from "../../client/calls/pages.ts";
import type { StoreClient } from "../../client/client.ts";
import type { Decided, RegisterQuery } from "../../client/methods/register.ts";
import type { EndOptions, Request } from "../../client/methods/requests.ts";
import { LIST_FORMATS } from "../../features/people-list/options.ts";
import { DUE_SOON_DAYS, REGISTER_ORDERS } from "../../features/register/vocabulary.ts";
import { zoneNamed } from "../../features/register/zones.ts";
import { storeOfRequest } from "../../forget/requests/request-id.ts";
import { REQUEST_STATUSES } from "../../forget/requests/status.ts";
import { failed, invalid } from "../../kernel/errors/errors.ts";
import { approveAll, confirmMany, effectTable } from "../dialogs/bulk-approval.ts";
import { ownInstant, reasonCodeOption } from "../input/filing.ts";
import type { Session } from "../input/session.ts";
import { columns, count } from "../output/format.ts";
import { actorsOf, entryLines, registerTable, systemLines } from "../output/register-lines.ts";
import { TakenStreams } from "../output/taken-streams.ts";

interface BulkFlags extends EndOptions {
  readonly awaiting?: boolean;
  readonly yes?: boolean;
}

const ENDINGS = { approve: "complete", reject: "rejected", cancel: "cancelled" } as const;
type Verb = keyof typeof ENDINGS;

const withQueryFlags = (command: Command): Command =>
  command
    .addOption(new Option("--kind <kind>", "only Forgets, or only access requests").choices(["forget", "access"]))
    .option("--open", "only requests that have not ended")
    .option("--overdue", "only requests that are open past their due date, or ended after it")
    .option("--due-soon", `only open requests that are due within ${DUE_SOON_DAYS} days`)
    .option("--outstanding", "only requests that left something to erase by hand, which is not done yet")
    .addOption(new Option("--status <status>", "only requests with this status").choices(REQUEST_STATUSES))
    .addOption(new Option("--order <order>", "default: newest").choices(REGISTER_ORDERS))
    .option("--ticket <reference>", "only requests with this ticket");

async function chosen(store: StoreClient, ids: string[], { awaiting = false }: BulkFlags): Promise<Request[]> {
  if (awaiting === ids.length > 0) throw invalid("usage", "Name the requests, or give --awaiting.");
  if (!awaiting) return Promise.all([...new Set(ids)].map((id) => store.request(id)));
  const open = await collect(store.register({ open: true }));
  return open.map(({ request }) => request).filter(({ status }) => status === "awaiting");
}

async function endAll(
  session: Session,
  store: StoreClient,
  verb: "reject" | "cancel",
  requests: Request[],
  { yes, reasonCode }: BulkFlags,
): Promise<Decided[]> {
  if (requests.length > 0 && !yes) {
    session.note(...effectTable(requests));
    if (!(await confirmMany(session, verb, requests.length))) throw failed("declined", "Nothing was changed.");
  }
  return store[`${verb}Many`](requests, { reasonCode });
}

async function decide(session: Session, verb: Verb, name: string, ids: string[], flags: BulkFlags): Promise<void> {
  const store = await session.store(name);
  const requests = await chosen(store, ids, flags);
  const taken = new TakenStreams(session);
  const decided =
    verb === "approve"
      ? await approveAll(session, store, requests, { yes: flags.yes, taken })
      : await endAll(session, store, verb, requests, flags);
  const items: (Decided & { readonly streams?: readonly string[] })[] = [];
  for (const item of decided) {
    items.push(
      "request" in item ? { ...item, request: await store.waitFor(item.request), streams: taken.of(item.id) } : item,
    );
  }
  if (!items.every((item) => "request" in item && item.request.status === ENDINGS[verb])) process.exitCode = 1;
  const rows = items.map((item) => [item.id, "request" in item ? item.request.status : item.error.message]);
  session.result(items, () => (rows.length > 0 ? columns(rows) : ["No request awaits approval."]));
}

export function registerCommands(program: Command, session: Session): void {
  program.commandsGroup("People:");
  const register = program.command("register").description("due dates, outcomes, and decisions on many requests");

  withQueryFlags(register.command("list <store>"))
    .description("list Forgets and access requests with their due dates and outcomes")
    .action(async (name: string, query: RegisterQuery) => {
      const entries = await collect((await session.store(name)).register(query));
      const overdue = entries.filter(({ overdue, endedAt }) => overdue && endedAt === undefined).length;
      if (overdue > 0) session.note(`Overdue: ${count(overdue, "request")}.`);
      session.result(entries, () => registerTable(entries));
    });

  register
    .command("show <request>")
    .description("show a request's reason, due date and outcomes")
    .action(async (id: string) => {
      const store = await session.store(storeOfRequest(id));
      const [entry, systems] = await Promise.all([store.registerEntry(id), store.requestSystems(id)]);
      const names = await (await session.client()).staffNames(actorsOf(entry).map(([, by]) => by));
      session.result({ ...entry, systems }, () => [...entryLines(entry, names), ...systemLines(systems)]);
    });

  register
    .command("outcomes <request> <list> <new-file>")
    .description("write the list from which a request was filed, with each row's outcome, as CSV or xlsx")
    .action(async (id: string, list: string, file: string) => {
      const { readWhole, writeNewFile } = await import("../input/files.ts");
      const store = await session.store(storeOfRequest(id));
      const wanted = LIST_FORMATS.find((format) => file.toLowerCase().endsWith(`.${format}`));
      const { format, bytes } = await store.listWithOutcomes(id, await readWhole(list), { format: wanted });
      await writeNewFile(file, [bytes]);
      session.result({ file, format }, () => [`Wrote ${file} as ${format}. No erasure reaches this copy.`]);
    });

  register
    .command("extend <request>")
    .description("record the one extension that its regime allows")
    .option(
      "--notified <date>",
      "when the person was told, which must be before the due date; default: now",
      ownInstant,
    )
    .action(async (id: string, { notified }: { notified?: number }) => {
      const entry = await (await session.store(storeOfRequest(id))).extend(id, {
        notifiedAt: notified,
        timeZone: zoneNamed(),
      });
      session.result(entry, () => entryLines(entry));
    });

  withQueryFlags(register.command("export <store>"))
    .description("write the register as CSV, with no identifiers and no free text")
    .action(async (name: string, query: RegisterQuery) => {
      const csv = await (await session.store(name)).exportRegister(query);
      session.result({ csv }, () => csv.split("\r\n").slice(0, -1));
    });

  for (const verb of Object.keys(ENDINGS) as Verb[]) {
    const command = register
      .command(`${verb} <store> [requests...]`)
      .description(verb === "approve" ? "approve many requests, in one replacement" : `${verb} many requests`)
      .option("--awaiting", "all that await approval")
      .option("-y, --yes", "go ahead without asking")
      .action((name: string, ids: string[], flags: BulkFlags) => decide(session, verb, name, ids, flags));
    if (verb !== "approve") command.addOption(reasonCodeOption());
  }
}
