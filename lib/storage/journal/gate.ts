import type { Inferred } from "../../kernel/common/inferred.ts";
import { ForgetgateError, failed, invalid, refused } from "../../kernel/errors/errors.ts";
import { polls } from "../../kernel/ports/backoff.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Attempt, JournalEntry } from "./entry.ts";
import { abortAttempt, finishSwitch, headOf } from "./journal.ts";
import type * as schemas from "./schemas.ts";

// The gate decides whether a store may be used, and which image serves it. It answers from the journal's newest entry,
// and refuses whenever that is in doubt.

export const PURPOSES = ["read", "job", "cache", "import", "restore"] as const;
export type Purpose = (typeof PURPOSES)[number];

export type AdmitRequest = Inferred<typeof schemas.admitRequest>;

export type Admission = Inferred<typeof schemas.admission>;

/** Whether an attempt has passed its deadline, or was started by a process that is known to be gone. */
export function isAbandoned(ctx: Context, attempt: Attempt): boolean {
  return ctx.clock.now() > attempt.deadline || (ctx.processName !== undefined && attempt.owner !== ctx.processName);
}

/** The gate, through which every access passes. Returns the journal's head, after finishing any switch that is due. */
export async function enter(ctx: Context, store: string, justSeen?: JournalEntry): Promise<JournalEntry> {
  const head = await headOf(ctx, store, justSeen);
  return head.phase === "retired" ? finishSwitch(ctx, store) : head;
}

/**
 * The gate for writers. It waits while the store is fenced, and aborts the attempt behind the fence if it is abandoned.
 */
export async function enterOpen(ctx: Context, store: string, justSeen?: JournalEntry): Promise<JournalEntry> {
  const first = await enter(ctx, store, justSeen);
  if (first.phase === "open") return first;
  for await (const _ of polls(ctx.clock, 2 * ctx.tuning.fenceMilliseconds, 50)) {
    let head = await enter(ctx, store);
    if (head.phase === "fenced" && head.attempt && isAbandoned(ctx, head.attempt)) {
      head = await abortAttempt(ctx, store, head.attempt.image);
    }
    if (head.phase === "open") return head;
  }
  throw failed("busy", `Store ${store} stayed closed to writes for too long. Try again.`);
}

function assertGeneration(generation: number): void {
  if (!Number.isSafeInteger(generation) || generation < 1) {
    throw invalid("invalid_generation", "A generation is a whole number, from 1.");
  }
}

export function assertCurrent(head: JournalEntry, generation: number, purpose: Purpose): void {
  assertGeneration(generation);
  const { store, generation: current } = head;
  if (generation > current) {
    throw refused("unknown_generation", `Store ${store} is at generation ${current} and never reached ${generation}.`, {
      next: `forgetgate doctor ${store}`,
    });
  }
  if (generation === current) return;
  const reason = `Generation ${generation} of store ${store} is retired: something was forgotten since. It is now at ${current}.`;
  throw refused("generation_retired", reason, {
    next:
      purpose === "restore" || purpose === "import"
        ? `Run the ${purpose} again with --salvage, which takes in only what was not forgotten.`
        : `forgetgate rebind ${store} gives current references for what survived.`,
  });
}

/** Malformed input, and what is not one of the product's own errors, is thrown on. */
export function denialFor(store: string, error: unknown): Admission {
  if (!(error instanceof ForgetgateError) || error.category === "invalid") throw error;
  return { allow: false, store, code: error.code, reason: error.message, next: error.next };
}

/** The gate for anyone else: restore jobs, caches, background jobs. Only malformed input throws. */
export async function admit(ctx: Context, { store, purpose, generation }: AdmitRequest): Promise<Admission> {
  if (!PURPOSES.includes(purpose)) throw invalid("invalid_purpose", `The purpose is one of: ${PURPOSES.join(", ")}.`);
  if (generation === undefined && (purpose === "restore" || purpose === "cache")) {
    throw invalid(
      "invalid_generation",
      `To admit a ${purpose}, give the mark or the generation that the copy was taken in.`,
    );
  }
  try {
    const head = await enter(ctx, store);
    if (generation !== undefined) assertCurrent(head, generation, purpose);
    return { allow: true, store, generation: head.generation };
  } catch (error) {
    return denialFor(store, error);
  }
}
