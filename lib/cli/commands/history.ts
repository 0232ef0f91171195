import { type Command, InvalidArgumentError } from "commander";
import type { EventFilter, StoreEvent } from "../../client/methods/receipts.ts";
import { EVENT_KINDS, EVENT_LABELS, type EventKind } from "../../features/history/vocabulary.ts";
import { eventInWords, removalInWords } from "../../features/history/words.ts";
import { instant, wholeNumber } from "../input/arguments.ts";
import type { Session } from "../input/session.ts";
import { columns, timestamp } from "../output/format.ts";

type EventFlags = Omit<EventFilter, "kinds"> & { readonly kind?: EventKind[]; readonly limit: number };

function eventKinds(text: string, earlier: readonly EventKind[] = []): EventKind[] {
  const kind = EVENT_KINDS.find((each) => each === text);
  if (!kind) throw new InvalidArgumentError(`Expected one of: ${EVENT_KINDS.join(", ")}.`);
  return [...earlier, kind];
}

async function firstOf<Item>(items: AsyncIterable<Item>, limit: number): Promise<Item[]> {
  const first: Item[] = [];
  for await (const item of items) if (first.push(item) >= limit) break;
  return first.slice(0, limit);
}

function eventLines(event: StoreEvent): string[] {
  const { seq, at, kind, by, approvedBy, request, generation, generationBefore } = event;
  const actors = [by && `by ${by}`, approvedBy && approvedBy !== by && `approved by ${approvedBy}`].filter(Boolean);
  const began = generation === generationBefore ? "" : ` Generation ${generation} began.`;
  return [
    `${timestamp(at)}  entry ${seq}  ${EVENT_LABELS[kind]} ${actors.join(", ")}`.trimEnd(),
    `  ${eventInWords(event, timestamp)}${began}${request ? ` Request ${request.id}` : ""}`,
  ];
}

export function eventCommands(program: Command, session: Session): void {
  program.commandsGroup("Proof:");
  program
    .command("events <store>")
    .description("show what the journal records: who did what, with its counts and request, newest first")
    .option("--kind <kind>", `one of ${EVENT_KINDS.join(", ")}; repeatable`, eventKinds)
    .option("--by <principal>", "only what this principal did or approved")
    .option("--from <time>", "only from this date or time on", instant)
    .option("--before <time>", "only before this date or time", instant)
    .option("--new-generations", "only events that began a generation")
    .option("--limit <number>", "how many of the newest", wholeNumber, 100)
    .action(async (name: string, { kind: kinds, limit, ...filter }: EventFlags) => {
      const events = await firstOf((await session.store(name)).events({ ...filter, kinds }), limit);
      session.result(events, () => (events.length > 0 ? events.flatMap(eventLines) : ["No event matches."]));
    });
}

async function showSweptRecords(session: Session, name: string, request: string): Promise<void> {
  const records = await firstOf((await session.store(name)).sweptRecords(request), Infinity);
  const rows = records.map(({ id, reason }) => [id, reason]);
  session.result(records, () =>
    rows.length > 0 ? columns(rows) : ["It redacted no document or message that was due."],
  );
}

async function showSweeps(session: Session, name: string, limit: number): Promise<void> {
  const store = await session.store(name);
  const [nextAt, sweeps] = await Promise.all([store.nextSweep(), firstOf(store.sweeps(), limit)]);
  session.result({ nextAt, sweeps }, () => [
    nextAt === undefined ? "No sweep is planned, since no period is set." : `Next sweep: ${timestamp(nextAt)}`,
    ...columns(
      sweeps.map(({ id, requestedAt, status, results }) => [
        timestamp(requestedAt),
        id,
        status,
        results.map((result) => `${removalInWords(result)}.`).join(" "),
      ]),
    ),
  ]);
}

export function pastSweepCommands(program: Command, session: Session): void {
  program.commandsGroup("Retention:");
  program
    .command("sweeps <store> [request]")
    .description("show the next sweep and what past ones removed, or the records that one of them redacted")
    .option("--limit <number>", "how many of the newest", wholeNumber, 100)
    .action((name: string, request: string | undefined, { limit }: { limit: number }) =>
      request === undefined ? showSweeps(session, name, limit) : showSweptRecords(session, name, request),
    );
}
