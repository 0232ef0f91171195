// What a receipt says, in the words that the CLI and the console share. Nothing here may import Node's modules.

import { removesArtifacts } from "../../forget/requests/counts.ts";
import { DELETION_POLICY } from "../../forget/requests/deletion-policy.ts";
import type { Intake, Result } from "../../forget/requests/request.ts";
import { count } from "../../kernel/common/count.ts";
import type { Reported } from "../outside/reported.ts";
import { aliasesInWords, termsInWords, unreadInWords } from "../search/vocabulary.ts";
import type { Receipt } from "./receipt.ts";

const provided = (condition: unknown, line: string): string[] => (condition ? [line] : []);

/** Whether the pass changed the store or made a backup, as opposed to only looking. */
export const tookEffect = ({ verified }: Receipt): boolean => verified.image !== undefined;

export const VERIFY_IN_WORDS = {
  written: "A replacement reads back what it writes, and all of a store of up to 64 MiB",
  all: "Every replacement reads every survivor back",
} as const;

/** Says how much of an image a pass read. Nothing if it read all, as every pass of an earlier release did. */
export function partialReadingLines(image: Result["verified"]): string[] {
  const { bytes = 0, bytesRead = bytes, allReadSince = 0 } = image ?? {};
  if (bytesRead >= bytes) return [];
  const since = new Date(allReadSince).toISOString().replace(/\.\d+/, "");
  return [
    `Read back and hashed: all that this pass wrote, ${bytesRead.toLocaleString("en")} of ${count(bytes, "byte")}.`,
    `The rest was not read for this pass. It lies in the same objects as before, which were last read at or after ${since}.`,
  ];
}

function imageStatements({ kind, verified: { image } }: Receipt): string[] {
  if (!image) return [];
  const built = kind === "backup" ? "The backup" : "The new image";
  const contents = `${count(image.objects, "object")} and any late writes`;
  const partial = partialReadingLines(image);
  // A pass that rewrites every pack can still share an index unread, so this speaks only of records.
  return partial.length > 0
    ? [`${built} has ${contents}.`, ...partial]
    : [`${built} has ${contents}. Every record was read back and hashed.`];
}

function disposalStatement({ kind, outcome, verified: { image, disposedThrough } }: Receipt): string {
  const upTo = `up to journal entry ${disposedThrough}`;
  if (image && kind !== "backup") return `The image that it replaced was deleted, as was every dead one ${upTo}.`;
  if (outcome === "held") return "Nothing could be removed, so no copy was deleted for it.";
  return `${image ? "" : "No image had to be built. "}A listing found no dead image left, ${upTo}.`;
}

function backupStatement({ requested, verified }: Receipt): string {
  return requested.by === DELETION_POLICY
    ? "No managed backup holds what it removed."
    : `No managed backup is older than generation ${verified.oldestBackup}.`;
}

function reportStatements({ destination, count: removed, unnamed = 0 }: Reported): string[] {
  return [
    ...provided(removed !== undefined, `${destination} reports that it removed ${count(removed ?? 0, "item")}.`),
    ...provided(
      unnamed,
      `${destination} asks for identifiers, and got only handles for ${count(unnamed, "person", "people")}.`,
    ),
  ];
}

/** Format 1 named backups and destinations for passes that had not touched them, so each line has its own condition. */
export function verifiedStatements(receipt: Receipt): string[] {
  const { format, kind, outcome, removed, stopped } = receipt;
  const { image, oldestBackup, acknowledgedBy, reported = [] } = receipt.verified;
  if (stopped) return [];
  return [
    ...imageStatements(receipt),
    disposalStatement(receipt),
    ...provided(oldestBackup && kind === "forget" && (image || outcome !== "held"), backupStatement(receipt)),
    ...provided(
      acknowledgedBy.length && (format > 1 || removesArtifacts(removed)),
      `Acknowledged by: ${acknowledgedBy.join(", ")}.`,
    ),
    ...reported.flatMap(reportStatements),
  ];
}

/** Their link to a person went with a lost record, or with the store that they were imported from. */
export function unattributedInWords(revisions: number): string {
  return `${count(revisions, "unattributed revision")} whose people are unknown, which an erasure of a person can miss`;
}

export function keptInWords(items: number): string {
  return `${count(items, "deleted item")} that nobody can read, but whose bytes a hold or newer data still needs`;
}

/** What stays inside Forgetgate. */
export function staysStatements({ stays, stopped }: Receipt): string[] {
  const { held, kept = 0, sharedPayloads, siblings, unattributed = 0, unexamined = 0, evidence, tableRecovery } = stays;
  const recovery = tableRecovery && new Date(tableRecovery.until).toISOString().slice(0, 10);
  return [
    ...provided(
      held,
      `${count(held, "item")} ${stopped ? "that a hold kept, which it no longer removes" : "under a hold"}.`,
    ),
    ...provided(kept, `${keptInWords(kept)}.`),
    ...provided(sharedPayloads, `${count(sharedPayloads, "payload")} whose bytes a survivor has too.`),
    ...provided(siblings, `${count(siblings, "other revision")} of an id that lost one.`),
    ...provided(unattributed, `${unattributedInWords(unattributed)}.`),
    ...provided(unexamined, `${count(unexamined, "unreadable object")}, whose contents could not be examined.`),
    ...provided(evidence, "The evidence of documents and messages: hashes, times, trails and certificates."),
    ...provided(recovery, `Handles and codes in the provider's table recovery, through ${recovery}.`),
  ];
}

/** Nothing if no search was made, which `notClaimed` then says. */
export function searchStatements({ search }: Receipt): string[] {
  if (!search) return [];
  const { records, at, hits, left, aliases } = search;
  const unread = unreadInWords(search.unread);
  return [
    `${count(records, "record")}, as stored at ${new Date(at).toISOString().replace(/\.\d+/, "")}, for ${termsInWords(search)}.`,
    `It had ${count(hits, "hit")} outside deleted items. Still stored, deleted ones included: ${count(left, "hit")}.`,
    unread ? `It could not read in full: ${unread}.` : "It could read every record.",
    ...provided(aliases, aliasesInWords(aliases)),
  ];
}

export function otherTasksStatements({ stays: { outsideCopies } }: Receipt): string[] {
  const tasks = outsideCopies?.otherTasks ?? 0;
  return provided(tasks, `${count(tasks, "task")} of other requests to erase by hand, which may cover the same data.`);
}

/** Labels and amounts, without those that are zero and need no mention. */
export function intakeFigures(intake: Intake, kind?: Receipt["kind"]): [label: string, amount: string][] {
  const { added, repaired, forgotten, orphans, divergedStreams, lost, held, unreadable, dropped } = intake;
  const ifAny = (label: string, value: number, noun = "object"): [string, string][] =>
    value > 0 ? [[label, count(value, noun)]] : [];
  if (kind === "backup") return [...ifAny("Taken over from older backups", added), ...ifAny("Lost", lost)];
  // Format 1 did not count repairs, and counted what was unreadable beforehand.
  const isFormat1 = repaired === undefined;
  return [
    ["Added", count(added, "object")],
    ...ifAny("Repaired", repaired),
    ...ifAny("Left out as forgotten", forgotten),
    ...ifAny("Left out as unused", orphans, "payload"),
    ...ifAny("Diverged, and not merged", divergedStreams, "stream"),
    ...ifAny("Forgotten, but kept by a hold", held),
    ...ifAny("Lost", lost),
    ...ifAny(isFormat1 ? "Unreadable beforehand" : "Unreadable, and kept", unreadable, "stored object"),
    ...ifAny("Given up as unreadable", dropped, isFormat1 ? "object" : "stored object"),
  ];
}
