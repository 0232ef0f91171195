import { DAY } from "../../kernel/common/time.ts";

export const DUE_KINDS = ["artifact", "document", "message", "unsigned"] as const;

/** How long a closed account keeps its records. */
export const CLOSURE_GRACE_MILLISECONDS = 30 * DAY;

export const DUE_REASONS = ["retention", "closure", "demo"] as const;

/**
 * "held": under a legal hold, or needed by a document that can still be signed. "needed": a document that is not due
 * derives from it, and would lose its own period. "approval": it would take a stream or too much else along.
 */
export const STANDINGS = ["free", "held", "needed", "approval"] as const;

export const CHECK_FAILURES = ["overdue", "sweep_stopped", "schedule_lost", "unreadable"] as const;

export const RECORD_TYPES = ["document", "message"] as const;

/** In whose name the sweep asks and approves. */
export const SWEEPER = "policy:retention";
