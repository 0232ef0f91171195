import type { Request } from "../../client/methods/requests.ts";
import { keptInWords, partialReadingLines, unattributedInWords } from "../../features/receipts/statements.ts";
import { unattributedLeftBy } from "../../forget/requests/counts.ts";
import { isDeletionPass } from "../../forget/requests/deletion-policy.ts";
import { peopleInWords } from "../../forget/requests/outcome-words.ts";
import { hasEnded, hasEndedUndone } from "../../forget/requests/status.ts";
import { isCode } from "../../kernel/errors/errors.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { countsInWords, effectInWords, orphansInWords, removesNothing } from "./explanation-lines.ts";
import { count, timestamp } from "./format.ts";
import { notFoundLines } from "./not-found.ts";
import type { TakenStreams } from "./taken-streams.ts";
import type { Terminal } from "./terminal.ts";

function deletionPassInWords({ counts }: Request["results"][number]): string {
  const removed = removesNothing(counts) ? "Removed nothing." : `Removed what was deleted: ${countsInWords(counts)}.`;
  return counts.kept ? `${removed} Kept ${keptInWords(counts.kept)}.` : removed;
}

function resultLine(request: Request, result: Request["results"][number]): string {
  const { kind, store } = request;
  const { counts, generation, generationBefore, evidence, peopleCounts } = result;
  const standing = `${store} ${generation === generationBefore ? "stayed at" : "went to"} generation ${generation}.`;
  if (kind !== "forget") return `The ${kind} took effect. ${standing}`;
  if (isDeletionPass(request)) return `${deletionPassInWords(result)} ${standing}`;
  if (!removesNothing(counts)) return `Forgot ${countsInWords(counts)}. ${standing}`;
  if (counts.orphans) return `Dropped only ${orphansInWords(counts.orphans)}. ${standing}`;
  const absent = peopleCounts?.["nothing-found"] ? "Not found" : "Already forgotten, or never stored";
  const moot = evidence ? "No Forget takes evidence" : absent;
  const reason = counts.held > 0 ? "A hold kept all of it" : `${moot}: there was nothing to remove`;
  return `${reason}. ${standing}`;
}

function whatNext(request: Request): string[] {
  const { id, store, status, blocker, preview, results } = request;
  if (status === "open") return [`Next: forgetgate access answer ${id} DIR`];
  if (status === "awaiting" && preview) {
    return [`It would remove ${effectInWords(preview.counts)}.`, `Next: forgetgate approve ${id}`];
  }
  const left = results.at(-1)?.counts.held ?? 0;
  if (hasEndedUndone(request) && left > 0 && !blocker) {
    return [`It no longer removes the ${count(left, "item")} that a hold kept.`];
  }
  if (status === "held") {
    const { counts, unfinished = [] } = results.at(-1) ?? {};
    return [
      `A hold keeps ${count(counts?.held ?? 0, "item")}, which will go when it is released.`,
      ...unfinished.map((document) => `Document ${document} counts as held until it finishes.`),
    ];
  }
  if (!blocker) return [];
  if (isCode(blocker.code, "destination_pending")) {
    return [`It waits for an acknowledgement from: ${blocker.waitsFor?.join(", ")}.`];
  }
  const retry = blocker.retryAt ? [`It is tried again at ${timestamp(blocker.retryAt)}.`] : [];
  const cause = isCode(blocker.code, "destination_unavailable")
    ? `${blocker.waitsFor?.join(", ") ?? "a destination"} has not acknowledged. See why with: forgetgate destinations ${store}`
    : `${blocker.code}.`;
  return [`Cause: ${cause}`, ...retry, ...(status === "failed" ? [] : [`Next: forgetgate retry ${id}`])];
}

export function unattributedLines(request: Request): string[] {
  const left = request.kind === "forget" && !isDeletionPass(request) ? unattributedLeftBy(request) : 0;
  if (left === 0) return [];
  return [
    `Request ${request.id} left ${unattributedInWords(left)}.`,
    `  To list them: forgetgate people unattributed ${request.store}`,
  ];
}

function peopleLines({ store, results }: Request): string[] {
  const counts = results.at(-1)?.peopleCounts;
  return counts ? [`People: ${peopleInWords(counts)}.`, ...notFoundLines(store, counts["nothing-found"])] : [];
}

export function requestLines(request: Request): string[] {
  const why = request.endReason ? ` (${request.endReason})` : "";
  const state = request.status === "awaiting" ? "awaits approval" : `is ${request.status}${why}`;
  const results = request.results.flatMap((result) => [
    resultLine(request, result),
    ...partialReadingLines(result.verified),
  ]);
  if (request.kind === "access") {
    return [
      `Access request ${request.id} ${state}.`,
      `Entry: forgetgate register show ${request.id}`,
      ...whatNext(request),
    ];
  }
  const hasReceipt = request.kind !== "search" && (hasEnded(request) || request.status === "held");
  const receipt = hasReceipt ? [`Receipt: forgetgate receipt ${request.id}`] : [];
  return [
    `Request ${request.id} ${state}.`,
    ...results,
    ...peopleLines(request),
    ...unattributedLines(request),
    ...(request.search ? [`Search: forgetgate hits ${request.id}`] : []),
    ...whatNext(request),
    ...receipt,
  ];
}

/** Prints a request that the command meant to see through. Anything short of `complete` is not exit code 0. */
export function printOutcome(terminal: Terminal, request: Request, taken?: TakenStreams): void {
  const { status, blocker, results } = request;
  if (status !== "complete") process.exitCode = EXIT_CODES[(status === "failed" && blocker?.category) || "failed"];
  terminal.result({ ...request, generation: results.at(-1)?.generation, streams: taken?.of(request.id) }, () =>
    requestLines(request),
  );
}

/** Prints a cleanup, and then the deletion pass that went with it. */
export function printCleanup(terminal: Terminal, cleanup: Request, pass: Request | undefined): void {
  const requests = pass ? [cleanup, pass] : [cleanup];
  if (requests.some(({ status }) => status !== "complete")) process.exitCode = EXIT_CODES.failed;
  const outcome = { generation: cleanup.results.at(-1)?.generation, deleted: pass?.results.at(-1)?.counts };
  terminal.result({ ...cleanup, ...outcome }, () => requests.flatMap(requestLines));
}
