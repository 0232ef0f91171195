import { createHash } from "node:crypto";
import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import { type ArchiveDownload, archiveDownload } from "../archive/download.ts";
import { recordLines } from "../archive/record-lines.ts";
import type { Call } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";
import type { RequestLike } from "./requests.ts";

export type { ArchiveDownload } from "../archive/download.ts";
export type { ArchiveSummary } from "../archive/summary.ts";
export type RetentionSettings = OutputOf<"retentionSettings">;
export type RetentionChanges = Omit<InputOf<"changeRetention">, "store" | "confirmation" | "dryRun">;
export type RetentionChange = OutputOf<"changeRetention">;
export type RetentionOutlook = Extract<RetentionChange, { applied: false }>["outlook"];
export type RetentionCheck = OutputOf<"checkRetention">;
export type StoreSweep = OutputOf<"sweepStore">;

export interface RetentionOptions {
  /** Only previews the change: what it replaces, and what would fall due at once. */
  readonly dryRun?: boolean;
  /** Needed for a change that lets anything go sooner. A function is shown what would fall due at once, and the settings as they would be. */
  readonly confirm?: true | ((outlook: RetentionOutlook, settings: RetentionSettings) => boolean | Promise<boolean>);
}

export interface RetentionMethods {
  retention(): Promise<RetentionSettings>;
  /** `undefined` while the account is open. Every role may ask. */
  closure(): Promise<OutputOf<"accountClosure">["closure"]>;
  /** `null` takes a setting away. A shortening that is not confirmed changes nothing: check `applied`. */
  setRetention(changes: RetentionChanges, options?: RetentionOptions): Promise<RetentionChange>;
  /** Newest first. */
  retentionHistory(options?: { readonly limit?: number }): Promise<OutputOf<"retentionHistory">["changes"]>;
  /** Asks for the removal of all that is due. Follow its requests with `waitFor`. */
  sweep(options?: { readonly dryRun?: boolean }): Promise<StoreSweep>;
  /** The requests that sweeps have filed, newest first. */
  sweeps(): AsyncIterable<OutputOf<"listSweeps">["items"][number]>;
  /** When a sweep next looks at the store, or `undefined` if nothing in it can fall due. */
  nextSweep(): Promise<number | undefined>;
  /** The documents and messages that were due, and that this request of a sweep has redacted. */
  sweptRecords(request: RequestLike): AsyncIterable<OutputOf<"sweptRecords">["items"][number]>;
  /** What is due, or falls due within `days` (default: 30). */
  upcoming(options?: { readonly days?: number }): Promise<RetentionOutlook>;
  /** Runs the `retention_in_force` check now. */
  checkRetention(): Promise<RetentionCheck>;
  /** Newest first. */
  retentionChecks(options?: { readonly limit?: number }): Promise<RetentionCheck[]>;
  /** One zip with every record and PDF and, for a caller who may read them, the ordinary artifacts. */
  downloadArchive(): ArchiveDownload;
  /** Every document and message, as the lines of one JSON Lines file. Its last line counts them. */
  downloadRecords(): AsyncIterable<string>;
}

export function retentionMethods(call: Call, store: string): RetentionMethods {
  return {
    retention: () => call("retentionSettings", { store }),
    closure: async () => (await call("accountClosure", { store })).closure,
    async setRetention(changes, { confirm, dryRun } = {}) {
      const first = await call("changeRetention", { ...changes, store, dryRun });
      if (dryRun) return first;
      if (first.applied || !(confirm === true || (await confirm?.(first.outlook, first.settings)))) return first;
      return call("changeRetention", { ...changes, store, confirmation: first.confirmation });
    },
    retentionHistory: async (options) => (await call("retentionHistory", { ...options, store })).changes,
    sweep: (options) => call("sweepStore", { ...options, store }),
    sweeps: () => allPages((after?: string) => call("listSweeps", { store, after })),
    nextSweep: async () => (await call("listSweeps", { store, limit: 1 })).nextAt,
    sweptRecords: (request) =>
      allPages((after?: string) => call("sweptRecords", { store, request: idOf(request), after })),
    upcoming: (options) => call("upcomingRetention", { ...options, store }),
    checkRetention: () => call("checkRetention", { store }),
    retentionChecks: async (options) => (await call("retentionChecks", { ...options, store })).checks,
    downloadArchive: () => archiveDownload(call, store, () => createHash("sha256")),
    downloadRecords: () => recordLines(call, store),
  };
}
