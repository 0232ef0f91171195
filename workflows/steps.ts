import type { Cursor } from "./cursor.ts";

/** What an execution knows at its start. Whoever started it chose the input and the name. */
export interface ExecutionStart {
  readonly input: unknown;
  readonly name: string;
  /** ISO 8601. */
  readonly startedAt: string;
}

export interface ApprovalWait {
  readonly cursor: Cursor;
  readonly token: string;
}

export type StepName = keyof typeof PLACES;

/** Where each step runs: its state in the definition, and its function in `lambdas/`. */
export const PLACES = {
  preview: { state: "preview", lambda: "preview" },
  authorize: { state: "authorize", lambda: "authorize" },
  begin: { state: "begin-copy", lambda: "copy-and-verify" },
  copyRange: { state: "copy-range", lambda: "copy-and-verify" },
  seal: { state: "verify-and-seal", lambda: "copy-and-verify" },
  recover: { state: "recover", lambda: "copy-and-verify" },
  retire: { state: "retire-generation", lambda: "retire-generation" },
  switchImage: { state: "switch", lambda: "switch" },
  dispose: { state: "dispose", lambda: "dispose" },
  // A search reads and writes just what a preview does, so it needs no function or role of its own.
  planSearch: { state: "plan-search", lambda: "preview" },
  searchRange: { state: "search-range", lambda: "preview" },
} as const satisfies Record<string, { state: string; lambda: string }>;

export type StepLambda = (typeof PLACES)[StepName]["lambda"];

/** The payload of every task. */
export interface StepEvent {
  readonly step: StepName;
  readonly input: unknown;
}

/** The attempt cannot succeed, so retrying the step is pointless. */
export const ATTEMPT_DEAD = "AttemptDead";
export const INVALID_INPUT = "InvalidInput";
