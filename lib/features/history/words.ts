// The console uses this too, so nothing here may import Node's modules.

import { count } from "../../kernel/common/count.ts";
import type { Limits } from "../../storage/journal/limits.ts";
import { differenceInWords, type MomentFormat } from "../retention/words.ts";
import type { StoreEvent } from "./event.ts";
import type { EventKind } from "./vocabulary.ts";

const HELD = { store: "the whole store", id: "an id", subject: "a person" } as const;

const LIMIT_NAMES: Readonly<Record<keyof Limits, string>> = {
  maxObjects: "Object limit",
  maxTotalBytes: "Size limit in bytes",
  maxPayloadBytes: "Payload limit in bytes",
  maxDocumentBytes: "Record limit in bytes",
  maxArtifacts: "Limit of items in a list or batch",
  maxDecisions: "Limit of records in a stream",
  maxBatchBytes: "Batch limit in bytes",
};

const SETTING_NAMES: Readonly<Record<string, string>> = {
  ...LIMIT_NAMES,
  ticketPatterns: "Ticket patterns",
  verify: "Verification",
  backupEveryHours: "Hours between backups",
};

/** The amounts that are not zero, each with its noun. */
function amounts(byNoun: Readonly<Record<string, number | undefined>>): string {
  return Object.entries(byNoun)
    .flatMap(([noun, amount]) => (amount ? count(amount, noun) : []))
    .join(", ");
}

const sentences = (...parts: (string | false | 0 | undefined)[]): string => parts.filter(Boolean).join(". ");

/** What a pass removed, redacted and kept back. */
export function removalInWords({ counts, evidence }: Pick<StoreEvent, "counts" | "evidence">): string {
  const { revisions, selections, streams, unreadable, held, kept } = counts ?? {};
  const removed = amounts({
    revision: revisions,
    selection: selections,
    stream: streams,
    "damaged object": unreadable,
  });
  return sentences(
    `Removed ${removed || "nothing"}`,
    evidence?.redacts && `Redacted ${count(evidence.redacts, "document or message", "documents or messages")}`,
    held && `${count(held, "item")} stayed on hold`,
    kept && `${count(kept, "deleted item")} stayed, as still needed`,
  );
}

function intakeInWords({ intake }: StoreEvent): string {
  const { added = 0, repaired, forgotten, lost, dropped } = intake ?? {};
  return sentences(
    `Added ${count(added, "object")}`,
    repaired && `Repaired ${count(repaired, "object")}`,
    forgotten && `Left out ${count(forgotten, "forgotten object")}`,
    lost && `${count(lost, "record")} stayed lost`,
    dropped && `Gave up ${count(dropped, "unreadable object")}`,
  );
}

function settingsInWords({ settings = [] }: StoreEvent): string {
  const shown = (value: string | number | undefined): string => value?.toLocaleString("en") ?? "none";
  const changes = settings.map(
    ({ name, from, to }) => `${SETTING_NAMES[name] ?? name}: from ${shown(from)} to ${shown(to)}`,
  );
  return sentences(...changes) || "The settings changed";
}

const WORDS: Record<EventKind, (event: StoreEvent, moment: MomentFormat) => string> = {
  forget: removalInWords,
  sweep: removalInWords,
  deletion: removalInWords,
  cleanup: ({ objects = 0, counts }) =>
    sentences(
      `Repacked the store, which has ${count(objects, "object")}`,
      counts?.orphans && `Dropped ${count(counts.orphans, "orphan")}`,
    ),
  import: intakeInWords,
  restore: intakeInWords,
  backup: ({ objects = 0 }) => `Backed up ${count(objects, "object")}`,
  abandoned: () => "A new copy was abandoned, and changed nothing",
  hold: ({ hold }) =>
    hold
      ? `${hold.released ? "Released" : "Placed"} ${hold.reference ? `the hold for ${hold.reference}` : hold.id}, on ${HELD[hold.scope]}`
      : "",
  people: ({ people }) => (people === "merged" ? "Merged two people" : "Took an identifier from its person"),
  retention: ({ retention = [] }, moment) => sentences(...retention.map((each) => differenceInWords(each, moment))),
  settings: settingsInWords,
  created: () => "The store was created",
};

export function eventInWords(event: StoreEvent, moment: MomentFormat): string {
  return `${WORDS[event.kind](event, moment)}.`;
}
