import { DAY } from "../../kernel/common/time.ts";
import type { DocumentSummary } from "../evidence/listing.ts";
import type { MessageSummary } from "../evidence/messages.ts";
import { earliestEnd, type Period, type PeriodEnd, periodEndOf } from "./period.ts";
import { closureDeadline, type PolicyInForce, periodsOf } from "./policy.ts";
import { CLOSURE_GRACE_MILLISECONDS, type DUE_REASONS } from "./vocabulary.ts";

export interface Deadline {
  /** `Infinity` for never. */
  readonly dueAt: number;
  readonly reason: (typeof DUE_REASONS)[number];
}

const NEVER: Deadline = { dueAt: Infinity, reason: "retention" };

const periodEndOrNever = (period: Period | undefined): PeriodEnd => (period ? periodEndOf(period) : () => Infinity);

/** On a tie, the period is the reason. */
function firstOf(retention: number, closure: number, demo: number): Deadline {
  const dueAt = Math.min(retention, closure, demo);
  return { dueAt, reason: dueAt === retention ? "retention" : dueAt === demo ? "demo" : "closure" };
}

/** When each of a store's records falls due. Pure. */
export class Deadlines {
  readonly #policy: PolicyInForce;
  readonly #documents: PeriodEnd;
  readonly #messages: PeriodEnd;
  readonly #floor = periodEndOf("1y");

  constructor(policy: PolicyInForce) {
    this.#policy = policy;
    this.#documents = periodEndOrNever(policy.documents);
    this.#messages = periodEndOrNever(policy.messages);
  }

  /** An exemption lasts for the life of the account, so closure ends it. */
  ofDocument({ finishedAt, exempt }: DocumentSummary): Deadline {
    if (finishedAt === undefined) return NEVER;
    const closure = this.#closure(finishedAt);
    if (exempt) return firstOf(Infinity, closure, Infinity);
    // Across a leap day, 365 days are under a year.
    const retention = Math.max(this.#documents(finishedAt), this.#floor(finishedAt));
    return firstOf(retention, closure, this.#demo(finishedAt));
  }

  /** Closure takes an undelivered message too, or its address would stay for good. */
  ofMessage({ createdAt, deliveredAt }: MessageSummary): Deadline {
    const retention = deliveredAt === undefined ? Infinity : this.#messages(deliveredAt);
    return firstOf(retention, this.#closure(createdAt), this.#demo(deliveredAt ?? createdAt));
  }

  /** When a document that can still be signed is declared expired. */
  ofUnsigned({ state, createdAt, exempt }: DocumentSummary): Deadline {
    return state === "open" && !exempt ? { dueAt: this.#demo(createdAt), reason: "demo" } : NEVER;
  }

  /**
   * The earliest deadline of anything saved, finished or delivered from `time` on. The sweep comes back by then, so no
   * write has to notify it.
   */
  ofUnwritten(time: number): number {
    const ends = periodsOf(this.#policy).map((period) => earliestEnd(periodEndOf(period), time));
    return Math.min(...ends, this.#demo(time), this.#closure(time));
  }

  /** No document or message that was created from `time` on is due before this. */
  ofCreatedFrom(kind: "document" | "message", time: number): number {
    const period = kind === "document" ? this.#documents : this.#messages;
    return Math.min(earliestEnd(period, time), this.#demo(time), this.#closure(time));
  }

  /** What is finished or recorded after the closure has 30 days of its own in which to be downloaded. */
  #closure(start: number): number {
    return Math.max(closureDeadline(this.#policy), start + CLOSURE_GRACE_MILLISECONDS);
  }

  #demo(start: number): number {
    return this.#policy.demo ? start + DAY : Infinity;
  }
}
