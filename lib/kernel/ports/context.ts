import type { JWK } from "jose";
import { HOUR, MINUTE } from "../common/time.ts";
import type { Hosting } from "./hosting.ts";
import type { ObjectStore } from "./object-store.ts";
import type { Queues } from "./queues.ts";
import type { Table } from "./table.ts";

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
}

export interface Keys {
  /** The secret behind handles. Refuses with `key_missing` when it is gone. */
  handleKey(): Promise<Buffer>;
  /** An ES256 signature in JWS form (r and s, 64 bytes). */
  sign(message: Uint8Array): Promise<Buffer>;
  /** The public half of the signing key, with its `kid`. */
  publicKey(): Promise<JWK>;
  /** Encrypts a small data key under a key that neither content nor backups hold. */
  wrap(dataKey: Uint8Array): Promise<Buffer>;
  unwrap(wrapped: Uint8Array): Promise<Buffer>;
}

/** Executions of the one state machine. */
export interface Workflow {
  /** Starts an execution named `run` with the input `{request, run}`. Starting a name twice is harmless. */
  start(request: string, run: string): Promise<void>;
  /** Answers a task token. False if no execution waits on it any more. */
  wake(token: string): Promise<boolean>;
  /** True while the execution runs or waits. */
  isAlive(run: string): Promise<boolean>;
}

type LogFields = Readonly<Record<string, string | number | boolean | undefined>>;

/** Fields hold store names, request ids, counts and codes: never ids, stream names or messages. */
export type Log = (event: string, fields: LogFields) => void;

export interface Tuning {
  /** The largest pack, and so the most that one task holds in memory. */
  readonly packBytes: number;
  /** The size of the packs that a cleanup makes. A Forget rewrites a few of them, so they are small. */
  readonly smallPackBytes: number;
  /** A replacement loads and reads back all of a store up to this size. In a larger one it touches what it changes. */
  readonly wholeReadBytes: number;
  /** A larger payload is an object of its own, and streams. */
  readonly inlineBytes: number;
  readonly catalogBlockRows: number;
  /** A tail that weighs as much as this many single saves starts a cleanup. */
  readonly longTail: number;
  /** For this long after a change to its journal, as by a cleanup, a store can gather many more small writes. */
  readonly cleanupPauseMilliseconds: number;
  /** No write, upload or link outlives this. */
  readonly writeMilliseconds: number;
  /** How long writers can be kept waiting before anyone may abort the replacement. */
  readonly fenceMilliseconds: number;
  /** How long a replacement can go without finishing before anyone may abort it. */
  readonly attemptMilliseconds: number;
  /** How long a cleanup can run before a Forget that waits for it may abort it. */
  readonly cleanupGraceMilliseconds: number;
}

export const DEFAULT_TUNING: Tuning = {
  packBytes: 32 * 2 ** 20,
  smallPackBytes: 2 ** 20,
  wholeReadBytes: 64 * 2 ** 20,
  inlineBytes: 2 ** 20,
  catalogBlockRows: 512,
  longTail: 500,
  cleanupPauseMilliseconds: 0,
  writeMilliseconds: 10 * MINUTE,
  fenceMilliseconds: 20_000,
  attemptMilliseconds: 3 * HOUR,
  cleanupGraceMilliseconds: 15_000,
};

/**
 * The points at which a lower layer calls code of a higher one. The layer that makes a call adds it to this interface,
 * and `lib/app/hooks.ts` supplies them all.
 */
export interface Hooks {
  /** Called when a store has enough recent writes to be worth packing. */
  readonly onLongTail: (ctx: Context, store: string) => Promise<unknown>;
}

/** All that the product needs from the outside world. */
export interface Context extends Hosting {
  readonly content: ObjectStore;
  readonly backups: ObjectStore;
  readonly witness: ObjectStore;
  readonly journal: Table;
  readonly work: Table;
  readonly keys: Keys;
  readonly workflow: Workflow;
  /** Only a deployment has any. */
  readonly queues?: Queues | undefined;
  readonly clock: Clock;
  readonly random: (bytes: number) => Buffer;
  readonly log: Log;
  readonly tuning: Tuning;
  readonly hooks: Hooks;
  /** For how long the provider can bring back the tables as they were, if it can. Receipts state it. */
  readonly tableRecoveryDays?: number;
  /** Where outsiders reach the console, if they can. A sealed PDF prints it. */
  readonly publicUrl?: string | undefined;
}
