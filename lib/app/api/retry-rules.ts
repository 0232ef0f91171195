import type { RetryRule } from "./definition/retry-rule.ts";
import { OPERATIONS, type OperationName } from "./registry.ts";

/** These are a POST only because their input is personal or large. They change nothing. */
const READS: readonly OperationName[] = [
  "admit",
  "admitCopy",
  "admitMany",
  "archiveArtifactPart",
  "archiveArtifacts",
  "archiveRecordPart",
  "archiveRecords",
  "artifactKeys",
  "check",
  "countRevisions",
  "createSignerLink",
  "describeArtifact",
  "describeRelease",
  "download",
  "erasedAmong",
  "exportPage",
  "exportPayload",
  "findDocuments",
  "get",
  "exportRegister",
  "handleOf",
  "history",
  "issueToken",
  "latest",
  "lineage",
  "linkExportPayload",
  "linkStagedPayload",
  "listAbout",
  "listDocuments",
  "listEvents",
  "listHits",
  "listHolds",
  "listMessages",
  "listRegister",
  "listRevisions",
  "listStreams",
  "listUnattributed",
  "listUnread",
  "listWithOutcomes",
  "lookUpPerson",
  "matchImport",
  "planPersonExport",
  "preview",
  "read",
  "readPeopleList",
  "readSelection",
  "rebind",
  "recall",
  "reviewMany",
  "screenImport",
  "staffNames",
  "verifyDocument",
];

/** A repeat of these finds its work done, however late it comes. */
const REPEATABLE: readonly OperationName[] = [
  "abandonExport",
  "accept",
  "acknowledgePurge",
  "approve",
  "approveMany",
  "attribute",
  "cancel",
  "cancelMany",
  "closeExport",
  "createStore",
  "discardStaging",
  "extendDeadline",
  "finishDocument",
  "finishPersonExport",
  "includeHits",
  "introduce",
  "markCopyDestroyed",
  "markDelivered",
  "reject",
  "rejectMany",
  "resendPurges",
  "retryRequest",
  "scrub",
  "select",
  "stagePart",
  "stagePayload",
  "startStaging",
  "startUpload",
  "voidDocument",
  "withdraw",
];

/** In a large store these can work for minutes before they answer. */
const SLOW: readonly OperationName[] = [
  "attention",
  "changeRetention",
  "check",
  "checkRetention",
  "doctor",
  "erasedAmong",
  "explainRequest",
  "forgetEverywhere",
  "importStaged",
  "includeHits",
  "intakeItems",
  "listBackups",
  "listHits",
  "listHolds",
  "listRebuildable",
  "listUnattributed",
  "listUnread",
  "manifest",
  "planPersonExport",
  "preview",
  "previewRelease",
  "restoreBackup",
  "restoreStaged",
  "reviewMany",
  "scrub",
  "startExport",
  "sweep",
  "sweepStore",
  "upcomingRetention",
];

const isAmong = (names: readonly string[], name: string): boolean => names.includes(name);

/** An operation that nobody has shown to be harmless is not repeated. */
export function retryRuleOf(name: string): RetryRule {
  const operation = OPERATIONS.get(name);
  if (operation?.method === "GET" || isAmong(READS, name) || isAmong(REPEATABLE, name)) return "always";
  if (operation?.usesMemo) return "with-key";
  return operation?.replay ? "with-key-if-unanswered" : "never";
}

export function isSlow(name: string): boolean {
  return isAmong(SLOW, name);
}
