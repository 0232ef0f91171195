import pMap from "p-map";
import { runsOf } from "../../kernel/common/collections.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { EntryKind, JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import type { Page } from "../../store/reads/list.ts";
import { readEntries } from "./entries.ts";
import type { Happening, StoreEvent } from "./event.ts";
import { abortEvent, passEvents } from "./request-events.ts";
import type * as schemas from "./schemas.ts";
import { holdEvents, peopleEvent, retentionEvent, settingsEvent } from "./setting-events.ts";
import type { EventKind } from "./vocabulary.ts";

// An *event* is a journal entry as a person would tell it. The entries that only stage a replacement make none.

/** What one call reads. A page may thus be short, or empty, and still have a `next`. */
const ENTRIES_PER_CALL = 1000;
const ENTRIES_AT_ONCE = 16;

type EventFilter = Inferred<typeof schemas.eventFilter>;

interface Step {
  readonly entry: JournalEntry;
  /** The first entry stands in for the one before it. */
  readonly before: JournalEntry;
}

interface Teller {
  /** The kinds of event that it can give. */
  readonly kinds: readonly EventKind[];
  tell(ctx: Context, step: Step): Promise<Happening | Happening[]> | Happening;
}

const SETTINGS: Teller = { kinds: ["settings"], tell: (_ctx, { entry, before }) => settingsEvent(entry, before) };

const TELLERS: Readonly<Record<EntryKind, Teller | undefined>> = {
  create: { kinds: ["created"], tell: () => ({ kind: "created" }) },
  retire: {
    kinds: ["forget", "sweep", "deletion", "cleanup", "import", "restore"],
    tell: (ctx, { entry }) => passEvents(ctx, entry),
  },
  backup: { kinds: ["backup"], tell: (ctx, { entry }) => passEvents(ctx, entry) },
  abort: { kinds: ["abandoned"], tell: (ctx, { before }) => abortEvent(ctx, before) },
  holds: { kinds: ["hold"], tell: (ctx, { entry, before }) => holdEvents(ctx, entry, before) },
  people: { kinds: ["people"], tell: (ctx, { entry, before }) => peopleEvent(ctx, entry, before) },
  retention: { kinds: ["retention"], tell: (ctx, { entry }) => retentionEvent(ctx, entry) },
  limits: SETTINGS,
  settings: SETTINGS,
  schedule: SETTINGS,
  begin: undefined,
  fence: undefined,
  switch: undefined,
  dispose: undefined,
};

/** All that can be decided from the entries alone, which spares reading their requests. */
function mayMatch({ entry, before }: Step, filter: EventFilter): boolean {
  const { kinds, newGenerations, from = -Infinity, before: until = Infinity } = filter;
  const possible = TELLERS[entry.kind]?.kinds ?? [];
  const isNew = entry.kind === "create" || entry.generation !== before.generation;
  const isInTime = entry.at >= from && entry.at < until;
  return isInTime && (isNew || !newGenerations) && possible.some((kind) => kinds?.includes(kind) ?? true);
}

async function eventsOf(ctx: Context, step: Step, { kinds, by }: EventFilter): Promise<StoreEvent[]> {
  const { seq, at, generation, kind } = step.entry;
  return [(await TELLERS[kind]?.tell(ctx, step)) ?? []]
    .flat()
    .filter((event) => (kinds?.includes(event.kind) ?? true) && (!by || [event.by, event.approvedBy].includes(by)))
    .map((event) => ({ ...event, seq, at, generation, generationBefore: step.before.generation }));
}

/** A store's events, newest first. The events of one entry stay on one page, which may so exceed `limit`. */
export async function listEvents(
  ctx: Context,
  store: string,
  { after = Infinity, limit, ...filter }: EventFilter & { readonly after?: number | undefined; readonly limit: number },
): Promise<Page<StoreEvent, number>> {
  const newest = Math.min((await enter(ctx, store)).seq, after - 1);
  if (newest < 1) return { items: [] };
  const oldest = Math.max(newest - ENTRIES_PER_CALL + 1, 1);
  const entries = await readEntries(ctx, store, newest, Math.max(oldest - 1, 1));
  const steps = entries
    .map((entry, index) => ({ entry, before: entries[index + 1] ?? entry }))
    .filter((step) => step.entry.seq >= oldest && mayMatch(step, filter));
  const items: StoreEvent[] = [];
  for (const run of runsOf(steps, ENTRIES_AT_ONCE)) {
    for (const events of await pMap(run, (step) => eventsOf(ctx, step, filter))) {
      if (events.length > 0 && items.length >= limit) return { items, next: items.at(-1)?.seq };
      items.push(...events);
    }
  }
  return { items, next: oldest > 1 ? oldest : undefined };
}
