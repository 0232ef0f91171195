import type { Context } from "../../kernel/ports/context.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { holdsOf } from "../../storage/journal/holds.ts";
import { newestChange } from "../../storage/journal/layers.ts";
import { changesUpTo } from "../retention/settings.ts";
import type { Happening } from "./event.ts";

// Each entry carries the store's whole state, so what it changed is its difference from the entry before.

export async function holdEvents(ctx: Context, entry: JournalEntry, before: JournalEntry): Promise<Happening[]> {
  const [was, is] = await Promise.all([holdsOf(ctx, before), holdsOf(ctx, entry)]);
  const [wasIds, isIds] = [new Set(was.map(({ id }) => id)), new Set(is.map(({ id }) => id))];
  const placed = is
    .filter(({ id }) => !wasIds.has(id))
    .map(({ id, scope, reference, by }) => ({ id, scope, reference, by, released: false }));
  const released = was
    .filter(({ id }) => !isIds.has(id))
    .map(({ id, scope, reference }) => ({ id, scope, reference, by: entry.released?.by, released: true }));
  return [...placed, ...released].map(({ by, ...hold }) => ({ kind: "hold", by, hold }));
}

export async function peopleEvent(ctx: Context, entry: JournalEntry, before: JournalEntry): Promise<Happening> {
  const isMerge = entry.merges !== before.merges;
  const pin = isMerge ? entry.merges : entry.unaliases;
  const change = pin === undefined ? undefined : await newestChange<{ by: string }>(ctx, entry.store, pin);
  return { kind: "people", by: change?.by, people: isMerge ? "merged" : "unaliased" };
}

export async function retentionEvent(ctx: Context, entry: JournalEntry): Promise<Happening> {
  const [change] = await changesUpTo(ctx, entry, 1);
  return { kind: "retention", by: change?.by, retention: change?.changed };
}

function settingsOf(entry: JournalEntry): Record<string, string | number | undefined> {
  const { limits, verify = "written", backupEveryHours, ticketPatterns } = entry;
  return { ...limits, verify, backupEveryHours, ticketPatterns: ticketPatterns?.join(", ") };
}

export function settingsEvent(entry: JournalEntry, before: JournalEntry): Happening {
  const was = settingsOf(before);
  const settings = Object.entries(settingsOf(entry)).map(([name, to]) => ({ name, from: was[name], to }));
  return { kind: "settings", by: entry.by, settings: settings.filter(({ from, to }) => from !== to) };
}
