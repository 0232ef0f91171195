import type { Digest } from "../../kernel/common/digest.ts";
import { type ForgetgateError, failed, hasCode } from "../../kernel/errors/errors.ts";
import type { Handle } from "../journal/handles.ts";
import type { ObjectAddress } from "../layout.ts";

/** In catalog order. "content" is an orphan payload; "lost" stands in for something that cannot be read. */
export const KINDS = ["lost", "content", "decision", "revision", "selection"] as const;
export type Kind = (typeof KINDS)[number];

/** What a plan needs to know about one record: a Graft document, followed by its payload if that is small. */
export interface Entry {
  readonly kind: Kind;
  /** The id, the stream name, or else the digest. */
  readonly name: string;
  readonly nameHandle: Handle;
  readonly digest: Digest;
  readonly handle: Handle;
  /** The digest of the payload. A decision has none, and keeps the digest of its idempotency key here. */
  readonly content: Digest;
  readonly size: number;
  readonly documentSize: number;
  /** The payload is an object of its own. */
  readonly external: boolean;
  /** Of a decision, its number. Of a revision, the `clockSecond` of its `SaveTime`. */
  readonly sequence: number;
  /** Orders the revisions of an id. `clockTimeOf` gives the time to go by for anything else. */
  readonly savedAt: number;
  /** The record is lost. Its sizes and `content` then describe whatever bytes remain of it. */
  readonly stub?: boolean | undefined;
  /** Set on a stub whose dependencies are not known. */
  readonly edgesLost?: boolean | undefined;
}

/** An entry, and where its bytes lie. */
export interface Located extends Entry, ObjectAddress {
  readonly offset: number;
  /** The key of an external payload, in the same bucket. */
  readonly blob?: string | undefined;
}

export function recordSize(entry: Entry): number {
  return entry.documentSize + (entry.external ? 0 : entry.size);
}

export function hasPayload(kind: Kind): boolean {
  return kind === "revision" || kind === "content";
}

export function damaged(key: string, problem: string): ForgetgateError {
  return failed("damaged", `The stored object ${key} ${problem}.`, {
    next: "forgetgate check STORE --deep lists the damage; forgetgate restore repairs it from a backup.",
  });
}

/**
 * Turns damage into `undefined`. Any other error is thrown, since a passing fault must never be mistaken for a loss.
 */
export async function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, "damaged", "lost")) return undefined;
    throw error;
  }
}
